#pragma once

#include <fmt/core.h>

#include <cstdio>

#include "tests/sim/rare_paths.h"
#include "tests/world/world.h"

namespace baton::sim {

enum class Detail : std::uint8_t { none, events, frames };

// A broken promise. It ends the run.
class Violation : public std::runtime_error {
 public:
  Violation(std::string_view check, std::string_view what)
      : std::runtime_error(fmt::format("{}: {}", check, what)) {}
};

std::string name_of(test::Machine machine);

// A run's trace, and its count of rare paths.
class Log {
 public:
  Log(const test::World& world, Detail detail) : world_(world), detail_(detail) {}

  [[nodiscard]] bool shows(Detail detail) const { return detail_ >= detail; }

  template <class... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (shows(Detail::events)) write(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  void count(Path path, bool reached = true) { counts[static_cast<std::size_t>(path)] += reached ? 1 : 0; }

  PathCounts counts{};

 private:
  void write(std::string_view line) const;

  const test::World& world_;
  Detail detail_;
};

}  // namespace baton::sim
