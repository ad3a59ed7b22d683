// flock(1) exits with its command, while background processes of that command keep the lock. A lock of
// Baton needs a live client, so `baton flock` does all its work in a child process, which can stay behind.
//
//   baton flock (passes on signals and the exit code) ──▶ worker (owns the Client) ──▶ guardian ──▶ command
#pragma once

#include <sys/types.h>

#include <vector>

#include "client/cli/pipe.h"
#include "client/cli/signals.h"

namespace baton::cli {

// Returns the descriptors that a command would inherit from this process.
std::vector<int> inheritable_descriptors();

class WorkerProcess {
 public:
  // Forks, and so must come before any thread. Until it detaches, the worker dies with its parent.
  WorkerProcess();

  [[nodiscard]] bool is_this_process() const { return pid_ == 0; }

  // The parent calls this. It returns the code to exit with, or throws Interrupted.
  int wait();

  // The worker calls this to let the parent exit with that code. The worker leaves its process group and lets
  // go of `descriptors`, because whoever started baton may be waiting for them to close.
  void detach(int exit_code, const std::vector<int>& descriptors) const;

 private:
  Pipe exit_codes_ = Pipe::open();
  std::optional<SignalReader> signals_;
  pid_t pid_ = 0;
};

}  // namespace baton::cli
