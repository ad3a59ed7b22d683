#pragma once

#include <cstdint>
#include <thread>

#include "client/cli/arguments.h"

namespace baton::cli {

// If stderr is a terminal, starts a thread that reports who holds each lock and where `session` stands in the
// queue. Destroying the thread stops it. Majority mode has several queues, so it shows nothing.
std::jthread show_progress(const Arguments& arguments, std::uint64_t session);

}  // namespace baton::cli
