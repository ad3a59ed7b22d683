#pragma once

#include "bench/peers/peers.h"
#include "bench/workloads.h"
#include "common/time.h"

namespace baton::bench {

// Runs the workload in fresh processes, times it for `span` after a warm-up, and returns its units a
// second. Throws if a worker fails, or if two held one name at once.
double run_round(const Service& service, const Workload& workload, Duration span);

}  // namespace baton::bench
