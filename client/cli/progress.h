#pragma once

#include <cstdint>
#include <thread>

#include "client/cli/arguments.h"

namespace baton::cli {

// If stderr is a terminal, says who holds each lock and where `session` stands in the queue, whenever
// that changes and until the returned thread is destroyed. Majority mode has no one queue to show.
std::jthread show_progress(const Arguments& arguments, std::uint64_t session);

}  // namespace baton::cli
