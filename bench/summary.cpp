#include "bench/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace baton::bench {
namespace {

// Empty if no round has the field.
template <class Field>
std::optional<Spread> across_rounds(const Series& series, Field Measurement::*field) {
  std::vector<double> values;
  for (const Measurement& round : series.rounds) {
    if (const std::optional<double> value = round.*field) values.push_back(*value);
  }
  if (values.empty()) return std::nullopt;
  return spread_of(std::move(values));
}

template <class Field>
std::optional<double> median_across(const Series& series, Field Measurement::*field) {
  const std::optional<Spread> spread = across_rounds(series, field);
  return spread ? std::optional(spread->median) : std::nullopt;
}

std::optional<double> ratio_between(const Comparison& comparison, std::string_view above,
                                    std::string_view below, double Measurement::*field) {
  std::optional<double> numerator;
  std::optional<double> denominator;
  for (const Series& series : comparison.series) {
    if (series.peer == above) numerator = median_across(series, field);
    if (series.peer == below) denominator = median_across(series, field);
  }
  if (!numerator || denominator.value_or(0) == 0) return std::nullopt;
  return *numerator / *denominator;
}

}  // namespace

Spread spread_of(std::vector<double> values) {
  std::ranges::sort(values);
  return {(values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2, values.front(), values.back()};
}

Summary summarise(const Comparison& comparison, const Series& series) {
  const Spread rate = across_rounds(series, &Measurement::rate).value();
  Summary summary{.rate = rate,
                  .typical = {.rate = rate.median,
                              .p50_wait = median_across(series, &Measurement::p50_wait).value(),
                              .p99_wait = median_across(series, &Measurement::p99_wait).value(),
                              .max_wait = across_rounds(series, &Measurement::max_wait).value().max,
                              .fairness = median_across(series, &Measurement::fairness),
                              .server_cpu = median_across(series, &Measurement::server_cpu)}};
  if (series.peer != subject)
    summary.ratio = ratio_between(comparison, subject, series.peer, &Measurement::rate);
  return summary;
}

std::vector<Verdict> judge(const Comparison& comparison) {
  std::vector<Verdict> verdicts;
  verdicts.reserve(comparison.workload.targets.size());
  for (const Target& target : comparison.workload.targets) {
    verdicts.push_back(
        {target, target.measure == Measure::rate
                     ? ratio_between(comparison, target.peer, target.against, &Measurement::rate)
                     : ratio_between(comparison, target.against, target.peer, &Measurement::p99_wait)});
  }
  return verdicts;
}

std::string rounded(double value) {
  if (value < 99.95) return fmt::format("{:.{}f}", value, value < 9.995 ? 2 : 1);
  const double step = std::pow(10, std::max(std::floor(std::log10(value)) - 2, 0.0));
  std::string digits = fmt::format("{:.0f}", std::round(value / step) * step);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

}  // namespace baton::bench
