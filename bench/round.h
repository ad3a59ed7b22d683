#pragma once

#include <optional>

#include "bench/peers/peers.h"
#include "bench/workloads.h"
#include "common/base/time.h"

namespace baton::bench {

// Times are in microseconds.
struct Measurement {
  double rate = 0;  // Of the workload's unit, a second.
  double p50_wait = 0;
  double p99_wait = 0;
  double max_wait = 0;
  std::optional<double> fairness;    // The grants of the worker that got fewest, over those of the luckiest.
  std::optional<double> server_cpu;  // For each of the workload's unit.
};

// Runs the workload in fresh processes, and times it for `span` after a warm-up. Throws if a worker fails,
// or if two held one name at once.
Measurement run_round(const Service& service, const Workload& workload, Duration span);

}  // namespace baton::bench
