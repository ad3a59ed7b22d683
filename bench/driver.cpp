#include "bench/driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "bench/pair/pair.h"
#include "bench/python_load.h"
#include "bench/summary.h"
#include "common/base/text.h"

namespace baton::bench {
namespace {

using Services = std::map<std::string_view, std::unique_ptr<Service>>;

// A JVM's speed depends on how many requests it has served. A run too short to judge by does not wait.
void warm_server(const Plan& plan, const Service& service) {
  constexpr std::chrono::seconds step(1);
  constexpr int most_steps = 40;
  constexpr double enough_cycles = 30'000;
  if (plan.span < step) return;
  fmt::print(stderr, "warming it up\n");
  double cycles = 0;
  for (int steps = 0; steps < most_steps && cycles < enough_cycles; ++steps) {
    cycles += run_round(service, {.processes = 16}, step).rate;
  }
}

Services start_peers(const Plan& plan, Results& results) {
  Services services;
  for (const Peer& peer : plan.peers) {
    fmt::print(stderr, "starting {}\n", peer.name);
    try {
      const Service& service = *services.emplace(peer.name, peer.start()).first->second;
      if (peer.needs_warming) warm_server(plan, service);
      results.peers.push_back(peer);
    } catch (const std::runtime_error& error) {
      const bool is_missing = dynamic_cast<const Missing*>(&error) != nullptr;
      if (!is_missing || !plan.may_skip || peer.kind == Kind::baton) {
        throw std::runtime_error(fmt::format("starting {}: {}", peer.name, error.what()));
      }
      fmt::print(stderr, "skipping {}: {}\n", peer.name, error.what());
      results.skipped.push_back({peer.name, error.what()});
    }
  }
  if (services.empty()) throw std::runtime_error("none of the chosen systems is installed");
  return services;
}

// The peers take turns, and a different one goes first each round, so that a machine whose speed drifts
// favours none of them.
void add_round(const Plan& plan, const Services& services, int round, Comparison& comparison) {
  const Workload& workload = comparison.workload;
  const std::size_t count = comparison.series.size();
  for (std::size_t turn = 0; turn < count; ++turn) {
    Series& series = comparison.series[(turn + static_cast<std::size_t>(round)) % count];
    try {
      series.rounds.push_back(run_round(*services.at(series.peer), workload, plan.span));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{} on {}: {}", workload.name, series.peer, error.what()));
    }
    fmt::print(stderr, "round {}/{}  {:<10} {:<15} {:>9} {}\n", round + 1, plan.rounds, workload.name,
               series.peer, rounded(series.rounds.back().rate), workload.unit_name());
  }
}

void run_workloads(const Plan& plan, Results& results) {
  const Services services = start_peers(plan, results);
  const std::optional<std::string> no_python =
      std::ranges::any_of(plan.workloads, &Workload::is_in_python) ? lack_of_python() : std::nullopt;
  if (no_python && !plan.may_skip) throw std::runtime_error(*no_python);
  if (no_python) results.skipped.push_back({"python", *no_python});
  for (const Workload& workload : plan.workloads) {
    if (no_python && workload.is_in_python()) continue;
    Comparison comparison{workload};
    for (const Peer& peer : results.peers) {
      if (workload.includes(peer.name)) comparison.series.push_back({peer.name});
    }
    if (!comparison.series.empty()) results.comparisons.push_back(std::move(comparison));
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
      fmt::print(stderr, "round {}/{}  {:<10} {:<15} {:>9.0f} {}\n", round + 1, plan.rounds, trial.name,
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
  for (const ScaleTrial& trial : plan.scale_trials) {
    results.scale.push_back(run_scale_trial(trial, {plan.span, plan.holds}, plan.rounds));
  }
  return results;
}

}  // namespace baton::bench
