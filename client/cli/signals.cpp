#include "client/cli/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>

#include "client/cli/exit_code.h"

namespace baton::cli {
namespace {

sigset_t change_mask(int how, const std::vector<int>& numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) sigaddset(&set, number);
  pthread_sigmask(how, &set, nullptr);
  return set;
}

FileDescriptor open_signalfd(const std::vector<int>& numbers) {
  const sigset_t set = change_mask(SIG_BLOCK, numbers);
  return {signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch for signals"};
}

}  // namespace

std::vector<int> ending_signals() { return {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM}; }

std::vector<int> supervised_signals() {
  std::signal(SIGCHLD, SIG_DFL);
  std::vector<int> numbers = ending_signals();
  numbers.push_back(SIGCHLD);
  return numbers;
}

bool is_ctrl_c(Signal signal) { return signal.number == SIGINT && signal.from_kernel; }

// A terminal signals its whole foreground group, but tells only the session leader of a hang-up.
bool reached_whole_group(Signal signal) {
  if (signal.number == SIGHUP) return signal.from_kernel && getsid(0) != getpid();
  return signal.from_kernel && (signal.number == SIGINT || signal.number == SIGQUIT);
}

SignalReader::SignalReader(const std::vector<int>& numbers) : fd_(open_signalfd(numbers)) {}

std::optional<Signal> SignalReader::next() const {
  signalfd_siginfo info{};
  if (read(fd(), &info, sizeof info) != sizeof info) return std::nullopt;
  return Signal{static_cast<int>(info.ssi_signo), info.ssi_code == SI_KERNEL};
}

void block_signal(int number) { change_mask(SIG_BLOCK, {number}); }

void unblock_signal(int number) { change_mask(SIG_UNBLOCK, {number}); }

bool is_ignored(int number) {
  struct sigaction action {};
  sigaction(number, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

void die_by(int signal) {
  std::signal(signal, SIG_DFL);
  unblock_signal(signal);
  std::raise(signal);
  _exit(exit_code::of_signal(signal));  // Process 1 of a container survives its own signals.
}

}  // namespace baton::cli
