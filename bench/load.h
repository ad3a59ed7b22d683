// What the worker processes of a round do.
#pragma once

#include "bench/peers/peers.h"
#include "bench/scoreboard.h"
#include "bench/workloads.h"

namespace baton::bench {

// Runs the threads of this process of the workload, until the board says to stop.
void generate_load(const Service& service, const Workload& workload, Scoreboard& board, std::size_t process);

}  // namespace baton::bench
