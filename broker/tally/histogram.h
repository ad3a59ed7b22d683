#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "common/base/time.h"

namespace baton::broker {

struct Histogram {
  static constexpr auto bounds = [] {
    using namespace std::chrono_literals;
    return std::to_array<Duration>(
        {100us, 1ms, 5ms, 25ms, 100ms, 500ms, 1s, 5s, 15s, 1min, 5min, 15min, 1h, 6h});
  }();

  std::array<std::uint64_t, bounds.size() + 1> counts{};  // Up to each bound, and above the last.
  double microseconds = 0;                                // An integer could overflow.

  // It searches from the short end, since only short times come often.
  void add(Duration time) {
    std::size_t bucket = 0;
    while (bucket < bounds.size() && time > bounds[bucket]) ++bucket;
    ++counts[bucket];
    microseconds += static_cast<double>(std::max(time, Duration{}).count());
  }

  [[nodiscard]] std::uint64_t count() const {
    return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  }
};

}  // namespace baton::broker
