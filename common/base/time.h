#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace baton {

using Duration = std::chrono::microseconds;

// CLOCK_BOOTTIME, so that a lease runs out while its machine is suspended. now() is defined in
// common/system, which no core links to.
struct BootClock {
  using duration = Duration;
  using rep = Duration::rep;
  using period = Duration::period;
  using time_point = std::chrono::time_point<BootClock>;
  static constexpr bool is_steady = true;

  static time_point now();
};

using Time = BootClock::time_point;
inline constexpr Time never = Time::max();

// Reads "250ms", "5s", "1h30m", "1d", or seconds such as "1.5". Throws std::invalid_argument.
Duration parse_duration(std::string_view text);

// For people: "250ms", "1.5s", "2m5s".
std::string format_duration(Duration duration);

// Exactly, and as parse_duration() reads it: "250ms", "1m30s", "7d".
std::string format_span(Duration span);

}  // namespace baton
