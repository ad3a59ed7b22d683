#pragma once

#include <optional>

#include "bench/peers/peers.h"
#include "bench/scoreboard.h"
#include "bench/workloads.h"

namespace baton::bench {

// Why the python3 in PATH cannot run the Python workloads, or nothing if it can.
std::optional<std::string> lack_of_python();

// Runs one process of such a workload until the board says to stop.
void generate_python_load(const Service& service, const Workload& workload, const std::string& name_prefix,
                          Scoreboard& board, std::size_t worker);

}  // namespace baton::bench
