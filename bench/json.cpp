#include <nlohmann/json.hpp>
#include <thread>

#include "bench/report.h"
#include "bench/summary.h"

namespace baton::bench {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json measurement_json(const Measurement& one) {
  return {{"rate", one.rate},
          {"p50_wait_us", one.p50_wait},
          {"p99_wait_us", one.p99_wait},
          {"max_wait_us", one.max_wait},
          {"fairness", or_null(one.fairness)},
          {"server_cpu_us", or_null(one.server_cpu)}};
}

Json series_json(const Comparison& comparison, const Series& series) {
  const Summary summary = summarise(comparison, series);
  Json item = {{"system", series.peer}};
  item.update(measurement_json(summary.typical));
  item["min_rate"] = summary.rate.min;
  item["max_rate"] = summary.rate.max;
  item["baton_ratio"] = or_null(summary.ratio);
  for (const Measurement& round : series.rounds) item["rounds"].push_back(measurement_json(round));
  return item;
}

Json verdict_json(const Verdict& verdict) {
  const Target& target = verdict.target;
  return {{"system", target.peer},
          {"against", target.against},
          {"measure", target.measure == Measure::rate ? "rate" : "p99_wait"},
          {"target", target.ratio},
          {"ratio", or_null(verdict.ratio)},
          {"met", verdict.ratio ? Json(verdict.met()) : Json()}};
}

Json comparison_json(const Comparison& comparison) {
  const Workload& workload = comparison.workload;
  Json item = {
      {"name", workload.name}, {"description", workload.description}, {"unit", workload.unit_name()}};
  for (const Series& series : comparison.series) item["results"].push_back(series_json(comparison, series));
  for (const Verdict& verdict : judge(comparison)) item["targets"].push_back(verdict_json(verdict));
  return item;
}

Json rounds_json(const std::vector<double>& values, std::optional<double> limit) {
  const Spread spread = spread_of(values);
  Json item = {{"median", spread.median}, {"min", spread.min}, {"max", spread.max}, {"rounds", values}};
  if (limit) item.update({{"target", *limit}, {"met", spread.max <= *limit}});
  return item;
}

Json trial_json(const TrialResult& result) {
  const Trial& trial = result.trial;
  Json rows = Json::array();
  for (const ModeSeries& series : result.series) {
    Json item = {{"mode", series.mode}};
    item.update(rounds_json(series.values, trial.limit));
    if (series.drops) item["standby_drops"] = *series.drops;
    rows.push_back(item);
  }
  return {{"name", trial.name}, {"description", trial.description}, {"unit", trial.unit}, {"results", rows}};
}

Json scale_json(const ScaleResult& result) {
  Json rows = Json::array();
  for (const auto& [figure, values] : result.series) {
    Json item = {{"measure", figure.what}, {"unit", figure.unit}};
    item.update(rounds_json(values, figure.limit));
    rows.push_back(item);
  }
  return {{"name", result.trial.name}, {"description", result.trial.description}, {"results", rows}};
}

}  // namespace

std::string as_json(const Plan& plan, const Results& results) {
  Json report = {{"version", BATON_VERSION},   {"cores", std::thread::hardware_concurrency()},
                 {"rounds", plan.rounds},      {"seconds", std::chrono::duration<double>(plan.span).count()},
                 {"systems", Json::array()},   {"skipped", Json::array()},
                 {"workloads", Json::array()}, {"holds", plan.holds},
                 {"trials", Json::array()},    {"scale", Json::array()}};
  for (const Peer& peer : results.peers) {
    report["systems"].push_back({{"name", peer.name},
                                 {"method", peer.method},
                                 {"stores", peer.stores},
                                 {"waits_for", peer.waits_for}});
  }
  for (const Skipped& skipped : results.skipped) {
    report["skipped"].push_back({{"name", skipped.peer}, {"reason", skipped.reason}});
  }
  for (const Comparison& comparison : results.comparisons) {
    report["workloads"].push_back(comparison_json(comparison));
  }
  for (const TrialResult& result : results.trials) report["trials"].push_back(trial_json(result));
  for (const ScaleResult& result : results.scale) report["scale"].push_back(scale_json(result));
  return report.dump(2) + "\n";
}

}  // namespace baton::bench
