// Finds and stops the descendants of this process. It must be a subreaper (see prctl(2)), so that orphans
// become its children and cannot escape.
// Everything here is async-signal-safe, since the guardian is forked from a process with threads.
#pragma once

#include "common/base/time.h"

namespace baton::cli {

// Returns false if /proc is missing, or shows another PID namespace.
bool can_find_descendants();

// Reaps the children that have ended, and returns true if any still runs.
bool reap_children();

// Sends TERM to every descendant, and from `kill_at` on, KILL. It returns once all are gone, and
// says whether there were any to stop. SIGCHLD must be blocked.
bool stop_descendants(Time kill_at);

// Its two halves.
void ask_descendants_to_stop(Time kill_at);
void kill_descendants(Time kill_at);

}  // namespace baton::cli
