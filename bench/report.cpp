#include "bench/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <thread>

namespace baton::bench {
namespace {

using Json = nlohmann::ordered_json;

struct Row {
  double median = 0;
  double min = 0;
  double max = 0;
  std::optional<double> ratio;  // Baton's median over this one.
  std::optional<double> target;
};

double median_of(std::vector<double> rates) {
  std::sort(rates.begin(), rates.end());
  return (rates[rates.size() / 2] + rates[(rates.size() - 1) / 2]) / 2;
}

Row summarise(const Comparison& comparison, const Series& series) {
  const auto [min, max] = std::minmax_element(series.rates.begin(), series.rates.end());
  Row row{.median = median_of(series.rates), .min = *min, .max = *max};
  if (series.peer == subject || row.median == 0) return row;
  for (const Series& other : comparison.series) {
    if (other.peer == subject) row.ratio = median_of(other.rates) / row.median;
  }
  for (const Target& target : comparison.workload.targets) {
    if (row.ratio && target.peer == series.peer) row.target = target.ratio;
  }
  return row;
}

bool meets_target(const Row& row) { return row.ratio >= row.target; }

std::string_view unit_name(Unit unit) { return unit == Unit::cycles ? "cycles/s" : "hand-overs/s"; }

void print_comparison(const Comparison& comparison) {
  const Workload& workload = comparison.workload;
  fmt::print("\n{}: {} ({})\n", workload.name, workload.description, unit_name(workload.unit));
  fmt::print("  {:<10} {:>9} {:>9} {:>9} {:>12}  {}\n", "peer", "median", "min", "max", "baton/peer",
             "target");
  for (const Series& series : comparison.series) {
    const Row row = summarise(comparison, series);
    fmt::print("  {:<10} {:>9.0f} {:>9.0f} {:>9.0f}", series.peer, row.median, row.min, row.max);
    if (row.ratio) fmt::print(" {:>11.2f}x", *row.ratio);
    if (row.target) fmt::print("  {:g}x, {}", *row.target, meets_target(row) ? "met" : "missed");
    fmt::print("\n");
  }
}

Json comparison_json(const Comparison& comparison) {
  Json rows = Json::array();
  for (const Series& series : comparison.series) {
    const Row row = summarise(comparison, series);
    Json item = {{"peer", series.peer},
                 {"median", row.median},
                 {"min", row.min},
                 {"max", row.max},
                 {"rounds", series.rates}};
    if (row.ratio) item["baton_ratio"] = *row.ratio;
    if (row.target) item.update({{"target", *row.target}, {"met", meets_target(row)}});
    rows.push_back(item);
  }
  const Workload& workload = comparison.workload;
  return {{"name", workload.name},
          {"description", workload.description},
          {"unit", unit_name(workload.unit)},
          {"results", rows}};
}

Row summarise(const Trial& trial, const ModeSeries& series) {
  const auto [min, max] = std::minmax_element(series.values.begin(), series.values.end());
  return {.median = median_of(series.values), .min = *min, .max = *max, .target = trial.limit};
}

bool is_within_limit(const Row& row) { return row.max <= row.target; }

void print_trial(const TrialResult& result) {
  const Trial& trial = result.trial;
  fmt::print("\n{}: {} ({})\n", trial.name, trial.description, trial.unit);
  fmt::print("  {:<10} {:>9} {:>9} {:>9}  {}\n", "mode", "median", "min", "max",
             trial.limit ? "target" : "standby dropped");
  for (const ModeSeries& series : result.series) {
    const Row row = summarise(trial, series);
    fmt::print("  {:<10} {:>9.0f} {:>9.0f} {:>9.0f}", series.mode, row.median, row.min, row.max);
    if (row.target) fmt::print("  max {:g}, {}", *row.target, is_within_limit(row) ? "met" : "missed");
    if (series.drops)
      fmt::print("  {}", *series.drops == 0 ? "never" : fmt::format("{} time(s)", *series.drops));
    fmt::print("\n");
  }
}

Json trial_json(const TrialResult& result) {
  const Trial& trial = result.trial;
  Json rows = Json::array();
  for (const ModeSeries& series : result.series) {
    const Row row = summarise(trial, series);
    Json item = {{"mode", series.mode},
                 {"median", row.median},
                 {"min", row.min},
                 {"max", row.max},
                 {"rounds", series.values}};
    if (row.target) item.update({{"target", *row.target}, {"met", is_within_limit(row)}});
    if (series.drops) item["standby_drops"] = *series.drops;
    rows.push_back(item);
  }
  return {{"name", trial.name}, {"description", trial.description}, {"unit", trial.unit}, {"results", rows}};
}

}  // namespace

void print_table(const Plan& plan, const Results& results) {
  fmt::print("baton-bench {}: {} x {} each, {} cores, loopback TCP\n", BATON_VERSION, plan.rounds,
             format_duration(plan.span), std::thread::hardware_concurrency());
  for (const Comparison& comparison : results.comparisons) print_comparison(comparison);
  for (const TrialResult& result : results.trials) print_trial(result);
  fmt::print("\n");
  if (!results.trials.empty()) {
    fmt::print("pair: two brokers and a witness, default settings, new for each round; --holds {}\n",
               plan.holds);
  }
  for (const Peer& peer : results.peers) fmt::print("{}: {}\n", peer.name, peer.method);
  for (const Skipped& skipped : results.skipped)
    fmt::print("{}: skipped, {}\n", skipped.peer, skipped.reason);
}

void print_json(const Plan& plan, const Results& results) {
  Json report = {{"version", BATON_VERSION},   {"cores", std::thread::hardware_concurrency()},
                 {"rounds", plan.rounds},      {"seconds", std::chrono::duration<double>(plan.span).count()},
                 {"peers", Json::array()},     {"skipped", Json::array()},
                 {"workloads", Json::array()}, {"holds", plan.holds},
                 {"trials", Json::array()}};
  for (const Peer& peer : results.peers)
    report["peers"].push_back({{"name", peer.name}, {"method", peer.method}});
  for (const Skipped& skipped : results.skipped) {
    report["skipped"].push_back({{"name", skipped.peer}, {"reason", skipped.reason}});
  }
  for (const Comparison& comparison : results.comparisons)
    report["workloads"].push_back(comparison_json(comparison));
  for (const TrialResult& result : results.trials) report["trials"].push_back(trial_json(result));
  fmt::print("{}\n", report.dump(2));
}

}  // namespace baton::bench
