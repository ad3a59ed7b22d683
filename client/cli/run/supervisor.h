// Runs a command under locks, for `run` and `flock`, and keeps telling its guardian when their lease ends.
#pragma once

#include <baton/lock.h>

#include <functional>
#include <vector>

#include "client/cli/arguments.h"

namespace baton::cli {

// Lets the command's background processes keep the locks after it has ended, as they do under flock(1).
// They stay guarded for as long as they keep them.
struct Inheritance {
  std::vector<int> descriptors;         // The guardian closes these when the command ends.
  std::function<bool()> is_still_held;  // After that, this is polled while any background process runs.
  std::function<void(int exit_code)> on_inherited;  // This is called when they first hold the locks alone.
};

struct NotStarted {
  int error = 0;  // An errno value.
};

// Throws if a command could not be guarded here.
void check_can_supervise();

// Runs the command, releases the locks, and returns the exit code. Throws NotStarted or Interrupted.
int supervise(const Arguments& arguments, std::vector<Lock> locks, const Inheritance* inheritance = nullptr);

}  // namespace baton::cli
