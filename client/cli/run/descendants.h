// For a subreaper, whose descendants cannot escape it by setsid or by forking twice.
// Everything here is async-signal-safe, since the guardian is forked from a process with threads.
#pragma once

#include "common/time.h"

namespace baton::cli {

// False if /proc is missing, or shows another PID namespace.
bool can_find_descendants();

// True if a child is still running.
bool reap_children();

// Sends TERM to every descendant, and from `kill_at` on, KILL. Returns when all are gone and reaped,
// with whether any was still running. SIGCHLD must be blocked.
bool stop_descendants(Time kill_at);

}  // namespace baton::cli
