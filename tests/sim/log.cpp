#include "tests/sim/log.h"

namespace baton::sim {

std::string name_of(test::Machine machine) {
  if (machine.kind == test::Machine::arbiter) return "arbiter";
  if (machine.kind == test::Machine::relay) return "relay";
  return (machine.kind == test::Machine::broker ? "broker" : "client") + std::to_string(machine.index);
}

// Flushed at once, since a broken invariant aborts.
void Log::write(std::string_view line) const {
  fmt::print("{:11.6f}  {}\n", std::chrono::duration<double>(world_.now() - test::world_start).count(), line);
  static_cast<void>(std::fflush(stdout));
}

}  // namespace baton::sim
