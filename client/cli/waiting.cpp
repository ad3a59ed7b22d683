#include "client/cli/waiting.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "client/cli/cycles.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "client/cli/signal_watch.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/base/time.h"
#include "common/system/default_label.h"

namespace baton::cli {
namespace {

using namespace std::chrono_literals;

// The command's arguments are left out, since they can be secret.
std::string label_for(std::string_view program) {
  std::string label = fmt::format("{} {}", default_label(), program.substr(program.rfind('/') + 1));
  std::size_t size = std::min(label.size(), limits::label_bytes);
  while ((label[size] & 0xc0) == 0x80 && size + 3 > limits::label_bytes) --size;  // Keep UTF-8 whole.
  label.resize(size);
  return label;
}

// -w also limits the time to connect, but leaves a healthy broker a second to store the session.
ClientOptions client_options(const Arguments& arguments) {
  ClientOptions options = arguments.client;
  if (options.label.empty() && !arguments.command.empty())
    options.label = label_for(arguments.command.front());
  // A pause can last for hours, so even a log says why. A terminal is shown the whole queue instead.
  options.log = [](LogLevel, const std::string& line) {
    if (line.starts_with(pause_notice) && isatty(STDERR_FILENO) == 0) tell(line);
  };
  if (const auto& timeout = arguments.acquire.timeout; timeout && timeout->get() > 0s) {
    options.connect_timeout = std::min(options.connect_timeout.get(), std::max<Duration>(timeout->get(), 1s));
  }
  return options;
}

}  // namespace

Waiter::Waiter(const Arguments& arguments) : arguments_(arguments), client_(client_options(arguments)) {}

void Waiter::wait(const std::function<void(const AcquireOptions&)>& acquire) {
  // Connecting is a step of its own, so that a missing broker is not reported as a busy lock. Until it is
  // done there is nothing to clean up, so a signal may simply kill the process.
  const Time start = BootClock::now();
  const std::uint64_t session = client_.connect();

  block_signal(SIGPIPE);
  const SignalWatch signals;
  const std::jthread progress = show_progress(arguments_, session);
  const std::jthread cycle_warning = warn_of_cycle(arguments_, session);
  AcquireOptions options = arguments_.acquire;
  options.cancel = signals.token();
  // A wait must not turn into a try, which would supersede nobody.
  if (options.timeout && options.timeout->get() > 0s)
    options.timeout = std::max<Duration>(options.timeout->get() - (BootClock::now() - start),
                                         options.supersede || options.preempt ? 100ms : 0ms);
  try {
    acquire(options);
  } catch (const Error& error) {
    signals.throw_if_signalled();
    if (error.code() != ErrorCode::timeout) throw;
    // The library's message would give the time that was left after connecting, not the user's -w.
    throw Error(ErrorCode::timeout, fmt::format("gave up on {} after {}", quoted_list(arguments_.names),
                                                format_duration(arguments_.acquire.timeout->get())));
  }
  signals.throw_if_signalled();
}

}  // namespace baton::cli
