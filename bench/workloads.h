#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace baton::bench {

// A cycle is an acquire and its release. A hand-over is a grant to another process than the last holder,
// so a worker that keeps taking the lock back from those who wait scores nothing.
enum class Unit { cycles, hand_overs };

enum class Style {
  own_names,  // Each thread blocks on a name of its own.
  one_name,   // All block on the same.
  pipelined,  // Each process keeps `names` acquires in flight.
  command,    // Each cycle is a run of the peer's command.
};

enum class Language { cpp, python, asyncio };

enum class Measure { rate, p99_wait };

// `peer` should do at least `ratio` times as well as `against`.
struct Target {
  std::string_view peer;
  std::string_view against;
  double ratio = 0;
  Measure measure = Measure::rate;
};

struct Workload {
  std::string_view name;
  std::string_view description;
  Style style = Style::own_names;
  Language language = Language::cpp;
  std::size_t processes = 1;
  std::size_t threads = 1;  // In each process.
  std::size_t names = 1;    // Of each thread.
  Unit unit = Unit::cycles;
  std::vector<std::string_view> peers;
  std::vector<Target> targets;

  [[nodiscard]] std::size_t workers() const { return processes * threads; }
  [[nodiscard]] bool is_in_python() const { return language != Language::cpp; }
  [[nodiscard]] bool includes(std::string_view peer) const;
  [[nodiscard]] std::string_view unit_name() const {
    return unit == Unit::cycles ? "cycles/s" : "hand-overs/s";
  }
};

const std::vector<Workload>& all_workloads();

// Of those in C++, the one with the most requests in flight.
const Workload& heaviest_workload();

}  // namespace baton::bench
