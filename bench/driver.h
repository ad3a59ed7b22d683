#pragma once

#include <string>
#include <vector>

#include "bench/pair/trials.h"
#include "bench/peers/peers.h"
#include "bench/round.h"
#include "bench/scale/scale.h"
#include "bench/workloads.h"
#include "common/base/time.h"

namespace baton::bench {

struct Plan {
  std::vector<Peer> peers;
  std::vector<Workload> workloads;
  std::vector<Trial> trials;
  std::vector<ScaleTrial> scale_trials;
  int rounds = 0;
  Duration span{};        // Of one workload on one peer in one round.
  std::size_t holds = 0;  // In the largest session of a trial.
  bool may_skip = true;   // A peer that is not installed.
};

struct Series {
  std::string_view peer;
  std::vector<Measurement> rounds;
};

struct Comparison {
  Workload workload;
  std::vector<Series> series;
};

struct ModeSeries {
  std::string_view mode;
  std::vector<double> values;        // One for each round.
  std::optional<std::size_t> drops;  // In all of them.
};

struct TrialResult {
  Trial trial;
  std::vector<ModeSeries> series;
};

struct Skipped {
  std::string_view peer;
  std::string reason;
};

struct Results {
  std::vector<Peer> peers;  // Those that ran.
  std::vector<Skipped> skipped;
  std::vector<Comparison> comparisons;
  std::vector<TrialResult> trials;
  std::vector<ScaleResult> scale;
};

// Starts the peers, and runs every round, with progress on stderr.
Results run_plan(const Plan& plan);

}  // namespace baton::bench
