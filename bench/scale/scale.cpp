#include "bench/scale/scale.h"

#include <fmt/core.h>

#include "bench/summary.h"

namespace baton::bench {

const std::vector<ScaleTrial>& all_scale_trials() {
  static const std::vector<ScaleTrial> trials = {
      {"holds", "memory, speed and stalls with --holds held", measure_holds},
      {"waits", "the speed of one name's queue with a tenth of --holds in it", measure_waits},
      {"crowds", "stalls with a tenth of --holds waiting in one session", measure_crowds},
      {"sessions", "1.9% of --holds connected, each with a hold and heartbeats", measure_sessions},
      {"relayed", "a tenth of --holds likewise, through 20 relays to a sync pair with keys",
       measure_relayed_sessions},
      {"idle", "the CPU that waiting takes", measure_idleness},
  };
  return trials;
}

ScaleResult run_scale_trial(const ScaleTrial& trial, ScaleSize size, int rounds) {
  // A raw session must not go quiet for as long as its timeout.
  size.span = std::min<Duration>(size.span, std::chrono::seconds(10));
  ScaleResult result{trial};
  for (int round = 0; round < rounds; ++round) {
    fmt::print(stderr, "round {}/{}  {}\n", round + 1, rounds, trial.name);
    try {
      const Figures figures = trial.run(size);
      for (std::size_t index = 0; index < figures.size(); ++index) {
        if (round == 0) result.series.push_back({figures[index]});
        result.series[index].values.push_back(figures[index].value);
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}: {}", trial.name, error.what()));
    }
  }
  return result;
}

void print_scale_result(const ScaleResult& result) {
  constexpr std::string_view line = "  {:<62} {:<6} {:>7} {:>7} {:>7}{}\n";
  fmt::print("\n{}: {}\n", result.trial.name, result.trial.description);
  fmt::print(line, "figure", "unit", "median", "min", "max", "  target");
  for (const auto& [figure, values] : result.series) {
    const auto [median, min, max] = spread_of(values);
    fmt::print(line, figure.what, figure.unit, rounded(median), rounded(min), rounded(max),
               figure.limit
                   ? fmt::format("  max {:g}, {}", *figure.limit, max <= *figure.limit ? "met" : "missed")
                   : "");
  }
}

}  // namespace baton::bench
