#include "client/cli/signal_watch.h"

#include <poll.h>

namespace baton::cli {

std::vector<int> unignored_ending_signals() {
  std::vector<int> numbers = ending_signals();
  std::erase_if(numbers, is_ignored);
  return numbers;
}

void SignalWatch::throw_if_signalled() const {
  if (const auto signal = signals_.next()) throw Interrupted{signal->number};
}

void SignalWatch::watch(int output) {
  // poll(2) reports an error or a hang-up without being asked.
  std::array<pollfd, 3> fds{{{signals_.fd(), POLLIN}, {output, 0}, {done_.reader.get(), POLLIN}}};
  while (poll(fds.data(), fds.size(), -1) < 0 && errno == EINTR) continue;
  if (fds[0].revents != 0 || fds[1].revents != 0) source_.request_stop();
}

}  // namespace baton::cli
