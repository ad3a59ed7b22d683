#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace baton::bench {

// A cycle is an acquire and its release. A hand-over is a grant to another process than the last holder,
// so a worker that keeps taking the lock back from those who wait scores nothing.
enum class Unit { cycles, hand_overs };

// Baton's rate should be at least `ratio` times this peer's.
struct Target {
  std::string_view peer;
  double ratio = 0;
};

struct Workload {
  std::string_view name;
  std::string_view description;
  std::size_t processes = 1;
  std::size_t names = 1;  // Every process uses them all. With several, all are in flight at once.
  Unit unit = Unit::cycles;
  std::vector<Target> targets;
};

const std::vector<Workload>& all_workloads();

// The one with the most requests in flight.
const Workload& heaviest_workload();

}  // namespace baton::bench
