#include "common/time.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <stdexcept>

#include "common/text.h"

namespace baton {

using namespace std::chrono_literals;

Time BootClock::now() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return Time(std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1000));
}

Duration parse_duration(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, Duration>, 5> units{
      {{"", 1s}, {"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"h", 1h}}};
  constexpr Duration longest = 24h * 365 * 100;

  const std::string clean = lower_case(trim(text));
  const char* end = clean.data() + clean.size();
  double count = 0;
  const auto [rest, error] = std::from_chars(clean.data(), end, count, std::chars_format::fixed);
  for (const auto& [suffix, unit] : units) {
    if (error != std::errc() || trim({rest, end}) != suffix || !(count >= 0)) continue;
    if (count * unit > longest) {
      throw std::invalid_argument(fmt::format("{} is too long: give less than 100 years", quoted(text)));
    }
    return Duration(std::llround((count * unit).count()));
  }
  throw std::invalid_argument(fmt::format(
      "{} is not a duration: write it like 250ms, 5s, 2m, 1h, or as seconds like 1.5", quoted(text)));
}

std::string format_duration(Duration duration) {
  const auto seconds = duration / 1s;
  if (duration < 1s)
    return fmt::format("{:g}ms", duration < 10ms ? duration / 1.0ms : 1.0 * (duration / 1ms));
  if (duration < 1min) return fmt::format("{:g}s", std::floor(duration / 100.0ms) / 10);
  if (duration < 1h) {
    return fmt::format(fmt::runtime(seconds % 60 == 0 ? "{}m" : "{}m{}s"), seconds / 60, seconds % 60);
  }
  const auto minutes = seconds / 60;
  return fmt::format(fmt::runtime(minutes % 60 == 0 ? "{}h" : "{}h{}m"), minutes / 60, minutes % 60);
}

int poll_timeout(Time deadline, Time now) {
  if (deadline == never) return -1;
  if (deadline <= now) return 0;
  return static_cast<int>(
      std::chrono::ceil<std::chrono::milliseconds>(std::min<Duration>(deadline - now, 1h)).count());
}

}  // namespace baton
