#include <fmt/core.h>

#include <thread>

#include "bench/report.h"
#include "bench/summary.h"

namespace baton::bench {
namespace {

std::string time_cell(std::optional<double> microseconds) {
  if (!microseconds) return "-";
  return *microseconds < 999.5 ? rounded(*microseconds) + "us" : rounded(*microseconds / 1000) + "ms";
}

std::string ratio_cell(std::optional<double> ratio) { return ratio ? rounded(*ratio) + "x" : "-"; }

void print_comparison(const Comparison& comparison) {
  constexpr std::string_view line = "  {:<15} {:>9} {:>19} {:>7} {:>8} {:>8} {:>8} {:>5} {:>8}\n";
  const Workload& workload = comparison.workload;
  fmt::print("\n{}: {} ({})\n", workload.name, workload.description, workload.unit_name());
  fmt::print(line, "system", "median", "min-max", "baton/", "p50 wait", "p99", "max", "fair", "CPU");
  for (const Series& series : comparison.series) {
    const auto [rate, typical, ratio] = summarise(comparison, series);
    fmt::print(line, series.peer, rounded(rate.median), rounded(rate.min) + "-" + rounded(rate.max),
               ratio_cell(ratio), time_cell(typical.p50_wait), time_cell(typical.p99_wait),
               time_cell(typical.max_wait), typical.fairness ? rounded(*typical.fairness) : "-",
               time_cell(typical.server_cpu));
  }
}

void print_targets(const std::vector<Comparison>& comparisons) {
  constexpr std::string_view line = "  {:<10} {:<30} {:>8} {:>9}  {}\n";
  std::size_t unmeasured = 0;
  fmt::print("\ntargets\n");
  fmt::print(line, "work", "ratio", "at least", "measured", "verdict");
  for (const Comparison& comparison : comparisons) {
    for (const Verdict& verdict : judge(comparison)) {
      if (!verdict.ratio) {
        ++unmeasured;
        continue;
      }
      const Target& target = verdict.target;
      const std::string what = target.measure == Measure::rate
                                   ? fmt::format("{} / {}", target.peer, target.against)
                                   : fmt::format("p99 wait: {} / {}", target.against, target.peer);
      fmt::print(line, comparison.workload.name, what, fmt::format("{:g}x", target.ratio),
                 ratio_cell(verdict.ratio), verdict.met() ? "met" : "missed");
    }
  }
  if (unmeasured != 0)
    fmt::print("  {} not measured, since a system did not run or did not score\n", unmeasured);
}

void print_systems(const Results& results) {
  fmt::print(
      "\nbaton/ is baton's rate over this one. A wait is from asking to the grant, or a whole command.\n"
      "fair is the fewest grants of any worker over the most. CPU is the servers', per cycle or "
      "hand-over.\n\n");
  for (const Peer& peer : results.peers) {
    fmt::print("{:<16} {}\n{:<16} stores {}; waits for {}\n", peer.name, peer.method, "", peer.stores,
               peer.waits_for);
  }
  for (const Skipped& skipped : results.skipped)
    fmt::print("{:<16} skipped: {}\n", skipped.peer, skipped.reason);
}

void print_trial(const TrialResult& result) {
  const Trial& trial = result.trial;
  fmt::print("\n{}: {} ({})\n", trial.name, trial.description, trial.unit);
  fmt::print("  {:<10} {:>9} {:>9} {:>9}  {}\n", "mode", "median", "min", "max",
             trial.limit ? "target" : "standby dropped");
  for (const ModeSeries& series : result.series) {
    const Spread spread = spread_of(series.values);
    fmt::print("  {:<10} {:>9.0f} {:>9.0f} {:>9.0f}", series.mode, spread.median, spread.min, spread.max);
    if (trial.limit)
      fmt::print("  max {:g}, {}", *trial.limit, spread.max <= *trial.limit ? "met" : "missed");
    if (series.drops) {
      fmt::print("  {}", *series.drops == 0 ? "never" : fmt::format("{} time(s)", *series.drops));
    }
    fmt::print("\n");
  }
}

}  // namespace

void print_table(const Plan& plan, const Results& results) {
  fmt::print("baton-bench {}: {} x {} each, {} cores\n", BATON_VERSION, plan.rounds,
             format_duration(plan.span), std::thread::hardware_concurrency());
  if (!plan.workloads.empty()) {
    for (const Comparison& comparison : results.comparisons) print_comparison(comparison);
    print_targets(results.comparisons);
    print_systems(results);
  }
  for (const TrialResult& result : results.trials) print_trial(result);
  if (!results.trials.empty()) {
    fmt::print("\npair: two brokers and a witness, default settings, new for each round; --holds {}\n",
               plan.holds);
  }
  for (const ScaleResult& result : results.scale) print_scale_result(result);
}

}  // namespace baton::bench
