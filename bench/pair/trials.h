// What is measured on a failover pair. No other lock service takes part.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "common/base/time.h"

namespace baton::bench {

class Pair;

struct TrialSize {
  Duration span{};        // Of the load.
  std::size_t holds = 0;  // In the session that is mirrored or ended.
};

struct Reading {
  double value = 0;
  std::optional<std::size_t> drops;  // Of a standby that should have stayed in sync.
};

struct Trial {
  std::string_view name;
  std::string_view description;
  std::string_view unit;
  std::optional<double> limit;  // The target: no round's value is greater.

  // One round, on a new pair. Throws if a promise is broken, or on a failover that had no cause.
  Reading (*run)(Pair&, const TrialSize&);
};

const std::vector<Trial>& all_trials();

Reading kill_primary(Pair& pair, const TrialSize& size);
Reading freeze_primary(Pair& pair, const TrialSize& size);
Reading switch_over(Pair& pair, const TrialSize& size);
Reading load_pair(Pair& pair, const TrialSize& size);
Reading join_standby(Pair& pair, const TrialSize& size);
Reading end_large_session(Pair& pair, const TrialSize& size);

inline double milliseconds_in(Duration span) {
  return std::chrono::duration<double, std::milli>(span).count();
}

}  // namespace baton::bench
