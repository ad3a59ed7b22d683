#include "common/base/time.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <stdexcept>

#include "common/base/text.h"

namespace baton {

using namespace std::chrono_literals;

// Largest first, which is the order in which they may be written.
static constexpr std::array<std::pair<std::string_view, Duration>, 5> units{
    {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};

Duration parse_duration(std::string_view text) {
  constexpr Duration longest = 24h * 365 * 100;

  const std::string clean = lower_case(text);
  std::string_view rest = trim(clean);
  std::chrono::duration<double, std::micro> total{};
  std::span<const std::pair<std::string_view, Duration>> allowed = units;
  do {
    double count = 0;
    const char* end = rest.data() + rest.size();
    const auto [after, error] = std::from_chars(rest.data(), end, count, std::chars_format::fixed);
    rest = trim({after, end});
    const std::string_view suffix = rest.substr(0, rest.find_first_not_of("dhms"));
    const bool is_bare_number = rest.empty() && allowed.size() == units.size();
    const auto unit = std::ranges::find(allowed, is_bare_number ? "s" : suffix,
                                        &std::pair<std::string_view, Duration>::first);
    if (error != std::errc() || !(count >= 0) || unit == allowed.end()) {
      throw std::invalid_argument(
          fmt::format("{} is not a duration: write it like 250ms, 5s, 2m, 1h30m, 1d, or as seconds like 1.5",
                      quoted(text)));
    }
    total += count * unit->second;
    allowed = {unit + 1, allowed.end()};
    rest = trim(rest.substr(suffix.size()));
  } while (!rest.empty());
  if (total > longest) {
    throw std::invalid_argument(fmt::format("{} is too long: give less than 100 years", quoted(text)));
  }
  return Duration(std::llround(total.count()));
}

std::string format_span(Duration span) {
  std::string text;
  for (const auto& [suffix, unit] : units) {
    if (unit == 1ms) {
      if (span != 0ms || text.empty()) text += fmt::format("{:g}ms", span / 1.0ms);
    } else if (span >= unit) {
      text += fmt::format("{}{}", span / unit, suffix);
      span %= unit;
    }
  }
  return text;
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

}  // namespace baton
