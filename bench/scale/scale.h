// How one broker bears many holds, waits and sessions, and how little it does with none.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.h"

namespace baton::bench {

struct ScaleSize {
  Duration span{};        // Of each timing.
  std::size_t holds = 0;  // The numbers of waits and sessions are shares of it.
};

struct Figure {
  std::string what;
  double value = 0;
  std::string_view unit;
  std::optional<double> limit;  // The target: no round's value is greater.
};

using Figures = std::vector<Figure>;

struct ScaleTrial {
  std::string_view name;
  std::string_view description;

  // One round, on brokers of its own. Throws if a promise is broken, and not for a missed target.
  Figures (*run)(const ScaleSize&);
};

struct FigureSeries {
  Figure figure;
  std::vector<double> values;  // One for each round.
};

struct ScaleResult {
  ScaleTrial trial;
  std::vector<FigureSeries> series;
};

const std::vector<ScaleTrial>& all_scale_trials();
ScaleResult run_scale_trial(const ScaleTrial& trial, ScaleSize size, int rounds);
void print_scale_result(const ScaleResult& result);

Figures measure_holds(const ScaleSize& size);
Figures measure_waits(const ScaleSize& size);
Figures measure_crowds(const ScaleSize& size);
Figures measure_sessions(const ScaleSize& size);
Figures measure_relayed_sessions(const ScaleSize& size);
Figures measure_idleness(const ScaleSize& size);

}  // namespace baton::bench
