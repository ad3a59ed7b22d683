#include "bench/driver.h"

#include <fmt/core.h>

#include "bench/pair/pair.h"
#include "bench/round.h"
#include "common/text.h"

namespace baton::bench {
namespace {

using Services = std::vector<std::unique_ptr<Service>>;

// The services, in the order of `results.peers`.
Services start_peers(const Plan& plan, Results& results) {
  Services services;
  for (const Peer& peer : plan.peers) {
    try {
      services.push_back(peer.start());
      results.peers.push_back(peer);
    } catch (const std::runtime_error& error) {
      const bool can_skip = dynamic_cast<const Missing*>(&error) != nullptr && peer.name != subject;
      if (!can_skip) throw std::runtime_error(fmt::format("starting {}: {}", peer.name, error.what()));
      fmt::print(stderr, "skipping {}: {}\n", peer.name, error.what());
      results.skipped.push_back({peer.name, error.what()});
    }
  }
  if (services.empty()) throw std::runtime_error("none of the chosen peers is installed");
  return services;
}

// The peers take turns, and a different one goes first each round, so that a machine whose speed drifts
// favours none of them.
void add_round(const Plan& plan, const Services& services, int round, Comparison& comparison) {
  const Workload& workload = comparison.workload;
  for (std::size_t turn = 0; turn < services.size(); ++turn) {
    const std::size_t index = (turn + static_cast<std::size_t>(round)) % services.size();
    Series& series = comparison.series[index];
    try {
      series.rates.push_back(run_round(*services[index], workload, plan.span));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{} on {}: {}", workload.name, series.peer, error.what()));
    }
    fmt::print(stderr, "round {}/{}  {:<10} {:<10} {:>9.0f}/s\n", round + 1, plan.rounds, workload.name,
               series.peer, series.rates.back());
  }
}

void run_workloads(const Plan& plan, Results& results) {
  const Services services = start_peers(plan, results);
  for (const Workload& workload : plan.workloads) {
    Comparison& comparison = results.comparisons.emplace_back(Comparison{workload});
    for (const Peer& peer : results.peers) comparison.series.push_back({peer.name});
  }
  for (int round = 0; round < plan.rounds; ++round) {
    for (Comparison& comparison : results.comparisons) add_round(plan, services, round, comparison);
  }
}

Reading run_on_new_pair(const Plan& plan, const Trial& trial, std::string_view mode) {
  Pair pair(mode);
  try {
    return trial.run(pair, {plan.span, plan.holds});
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{} in {}: {}\n{}", trial.name, mode, error.what(), trim(pair.logs())));
  }
}

TrialResult run_trial(const Plan& plan, const Trial& trial) {
  TrialResult result{trial, {{"sync"}, {"async"}}};
  for (int round = 0; round < plan.rounds; ++round) {
    for (ModeSeries& series : result.series) {
      const Reading reading = run_on_new_pair(plan, trial, series.mode);
      series.values.push_back(reading.value);
      if (reading.drops) series.drops = series.drops.value_or(0) + *reading.drops;
      fmt::print(stderr, "round {}/{}  {:<10} {:<10} {:>9.0f} {}\n", round + 1, plan.rounds, trial.name,
                 series.mode, reading.value, trial.unit);
    }
  }
  return result;
}

}  // namespace

Results run_plan(const Plan& plan) {
  Results results;
  if (!plan.workloads.empty()) run_workloads(plan, results);
  for (const Trial& trial : plan.trials) results.trials.push_back(run_trial(plan, trial));
  return results;
}

}  // namespace baton::bench
