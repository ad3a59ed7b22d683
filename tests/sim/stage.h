#pragma once

#include "tests/sim/network.h"

namespace baton::sim {

// What the parts of one run share.
struct Stage {
  Stage(std::uint64_t seed, Detail detail) : dice(seed), log(world, detail) {}

  Dice dice;
  Plan plan = plan_for(dice);
  Log log;
  Holds holds{world};
  Order order{world, log, plan.gentle};
  Network network{plan, dice, log, order};
  test::World world{plan.deployment, network};

  // An eviction, a forced takeover or a wiped voter may end a hold before its lease does.
  bool holds_may_end_early = false;
  bool winding_down = false;
};

}  // namespace baton::sim
