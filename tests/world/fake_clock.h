#pragma once

#include "common/base/time.h"

namespace baton::test {

inline constexpr Time world_start{std::chrono::hours(1)};

// One machine's monotonic clock, against the world's true time.
struct FakeClock {
  double rate = 1;
  Time booted = world_start;  // In true time.
  Time at_boot = world_start;

  [[nodiscard]] Time reading(Time now) const {
    return at_boot + std::chrono::floor<Duration>((now - booted) * rate);
  }

  // The true time at which it first shows `time`.
  [[nodiscard]] Time reaches(Time time) const {
    return time == never ? never : booted + std::chrono::ceil<Duration>((time - at_boot) / rate);
  }
};

}  // namespace baton::test
