// A `baton` that runs under another can wait for a lock that only its own end would free. That is warned of
// and not refused, because the outer command may not be waiting for the inner one.
#pragma once

#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include "client/cli/arguments.h"

namespace baton::cli {

// Puts a WaiterInfo::cycle into words. `waiter` is what the sentence calls the process that waits.
std::string describe_cycle(const std::string& waiter, const std::vector<std::string>& cycle);

// If this process runs under a lock, starts a thread that warns once when the wait of `session` is part of a
// cycle. Destroying the thread stops it.
std::jthread warn_of_cycle(const Arguments& arguments, std::uint64_t session);

}  // namespace baton::cli
