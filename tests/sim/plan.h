#pragma once

#include "tests/sim/dice.h"
#include "tests/world/world.h"

namespace baton::sim {

using namespace std::chrono_literals;

// What a seed is about. Each leaves out some kinds of fault and of lock, so that the rest meet more often.
struct Plan {
  test::Deployment deployment;

  // One fault at a time, on a good network. No lease may run out, and queues keep their order.
  bool gentle = false;

  // No message is lost or long delayed, so a pair with no arbiter must keep the whole promise.
  bool sound_links = false;

  Duration length{};
  Duration fault_gap{};  // The longest, as are the next two.
  Duration think_time{};
  Duration latency{};
  std::size_t clients = 0;
  std::size_t names = 0;

  // One message in this many. 0 for none.
  std::uint64_t lost = 0;
  std::uint64_t repeated = 0;
  std::uint64_t delayed = 0;

  std::uint64_t faults = 0;  // A bit for each kind.
  bool ttls = false;
  bool stored_holds = false;
  bool evictions = false;
  bool jobs = false;  // Pools, priorities, rates, newest-wins, running once and adoption.
  wire::Rate rate;
  bool token_leaps = false;
  bool two_waits = false;  // Of one owner at once.
  bool relayed = false;    // Most clients go through a relay.
  bool changes = false;    // An operator changes the arbiter, goes back to one broker, and edits flags.
  bool starts_lone = false;
  std::size_t hoard = 0;  // Holds of one more client, enough to break lists and snapshots into pieces.

  [[nodiscard]] bool is_group() const { return deployment.brokers > 1 && !deployment.majority; }
  [[nodiscard]] bool has_arbiter() const { return is_group() && deployment.has_arbiter; }
  [[nodiscard]] bool lacks_arbiter() const { return is_group() && !deployment.has_arbiter; }
  [[nodiscard]] std::string describe() const;
};

Plan plan_for(Dice& dice);

// Within 1% of any other, and often at the edge.
double clock_rate(Dice& dice);

}  // namespace baton::sim
