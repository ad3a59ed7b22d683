// Signals are blocked and read from a descriptor, so there are no handlers.
#pragma once

#include <optional>
#include <vector>

#include "common/system/posix.h"

namespace baton::cli {

// These signals end a wait for a lock. Once the command runs, they are passed on to it.
std::vector<int> ending_signals();

// Returns the ending signals and SIGCHLD. It also stops SIGCHLD from being ignored, because the kernel would
// then discard a child's exit status.
std::vector<int> supervised_signals();

struct Signal {
  int number = 0;
  bool from_kernel = false;  // True if it came from a terminal, say, and not from kill(2).
};

bool is_ctrl_c(Signal signal);

// Returns true if the rest of this process group has received the signal too.
bool reached_whole_group(Signal signal);

// Blocks the signals, and leaves them blocked when destroyed. An unread signal waits for the next reader.
class SignalReader {
 public:
  explicit SignalReader(const std::vector<int>& numbers);

  [[nodiscard]] int fd() const { return fd_.get(); }

  // Returns nothing if no signal is pending.
  [[nodiscard]] std::optional<Signal> next() const;

 private:
  FileDescriptor fd_;
};

void block_signal(int number);
void unblock_signal(int number);
bool is_ignored(int number);

// This is thrown after a signal, so that destructors release the lock and the session before baton dies.
struct Interrupted {
  int signal = 0;
};

// Ends this process by the signal itself. After Ctrl-C, a shell stops its script only if the child died so.
[[noreturn]] void die_by(int signal);

}  // namespace baton::cli
