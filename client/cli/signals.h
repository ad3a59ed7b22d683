// Signals are blocked and read from a descriptor, so there are no handlers.
#pragma once

#include <optional>
#include <vector>

#include "common/posix.h"

namespace baton::cli {

// Those that end a wait, and that `run` passes on to its command.
std::vector<int> ending_signals();

// The ending signals and SIGCHLD, for a process that waits for a child. SIGCHLD is no longer ignored after
// this call, since the child's exit status would be thrown away.
std::vector<int> supervised_signals();

struct Signal {
  int number = 0;
  bool from_kernel = false;  // As from a terminal, and not from kill(2).
};

bool is_ctrl_c(Signal signal);

// Whether the other processes of this one's group have had it too.
bool reached_whole_group(Signal signal);

// Blocks the signals for good. One that is not read stays pending for the next reader.
class SignalReader {
 public:
  explicit SignalReader(const std::vector<int>& numbers);

  [[nodiscard]] int fd() const { return fd_.get(); }

  // Does not wait.
  [[nodiscard]] std::optional<Signal> next() const;

 private:
  FileDescriptor fd_;
};

void block_signal(int number);
void unblock_signal(int number);
bool is_ignored(int number);

// Thrown so that the lock and the session end in good order before the process does.
struct Interrupted {
  int signal = 0;
};

// A shell stops its script after Ctrl-C only if the child died by the signal.
[[noreturn]] void die_by(int signal);

}  // namespace baton::cli
