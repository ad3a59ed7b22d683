// What `run` and `flock` share: running a command under locks, and keeping its guardian told of their lease.
#pragma once

#include <baton/lock.h>

#include <functional>
#include <vector>

#include "client/cli/arguments.h"

namespace baton::cli {

// For a command whose descendants can inherit the locks. They stay guarded for as long as they keep them.
struct Heirs {
  std::vector<int> descriptors;     // The guardian closes these when the command ends.
  std::function<bool()> keep_lock;  // Asked again and again from then on, while any of them runs.
  std::function<void(int exit_code)> take_over;  // Called after the first yes, with the command's exit code.
};

struct NotStarted {
  int error = 0;  // An errno value.
};

// Throws if a command could not be guarded here.
void check_can_supervise();

// Runs the command, releases the locks, and returns the exit code. Throws NotStarted or Interrupted.
int supervise(const Arguments& arguments, std::vector<Lock> locks, const Heirs* heirs = nullptr);

}  // namespace baton::cli
