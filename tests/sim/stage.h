#pragma once

#include "tests/sim/job_checks.h"
#include "tests/sim/network.h"

namespace baton::sim {

// What the parts of one run share.
struct Stage {
  Stage(std::uint64_t seed, Detail detail) : dice(seed), log(world, detail) {}

  Dice dice;
  Plan plan = plan_for(dice);
  Log log;
  Holds holds{world, log};
  JobChecks jobs{log};
  Order order{world, log, plan.gentle};
  Network network{plan, dice, log, order};
  test::World world{plan.deployment, network};
  test::FakeRelay* relay = nullptr;

  [[nodiscard]] bool may_lose_early(test::Machine client) const {
    return holds_forgotten || network.evicted.contains(name_of(client));
  }

  std::optional<client::ClaimSpec> orphaned_repeatable;  // Its caller hung up while it waited.
  bool is_rate_defined = false;
  bool holds_forgotten = false;  // By a forced takeover, or a wiped voter.
  bool winding_down = false;
};

}  // namespace baton::sim
