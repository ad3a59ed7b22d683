#include "tests/sim/changes.h"

namespace baton::sim {

using test::FakeBroker;

std::string usual_arbiter(const Plan& plan) { return plan.has_arbiter() ? test::first_arbiter : "none"; }

// Few, so that a group often comes back to one that it has left. One that had an arbiter keeps the whole
// promise.
std::string any_arbiter(const Plan& plan, Dice& dice) {
  return dice.among<std::string>({usual_arbiter(plan), "witness://second", "etcd://third"});
}

std::string arbiter_in_use(const FakeBroker& node) {
  const broker::Arrangement& arrangement = node.disk.membership.arrangement;
  return arrangement.changes == 0 ? node.config.arbiter.text : arrangement.arbiter.text;
}

Changes::Changes(Stage& stage)
    : stage_(stage),
      dice_(stage.dice),
      world_(stage.world),
      operator_(world_.add_client(stage.plan.deployment.cap)) {}

void Changes::play_one() {
  using Change = void (Changes::*)();
  keepsake_.take();
  (this->*dice_.among<Change>({&Changes::replace_lost_arbiter, &Changes::move_to_another_arbiter,
                               &Changes::go_alone_and_back}))();
  keepsake_.check();
  operator_.core().close();
}

void Changes::replace_lost_arbiter() {
  stage_.log.say("== the arbiter is lost, and an operator replaces it");
  test::FakeArbiter& lost = world_.arbiters[arbiter_in_use(world_.primary())];
  lost.down = true;
  world_.run_for(dice_.up_to(2s));
  crash_something_soon("witness://spare");
  change_to("witness://spare");
  lost.down = false;
  stage_.log.count(Path::lost_arbiter_replaced);
}

void Changes::move_to_another_arbiter() {
  const std::string arbiter = any_arbiter(stage_.plan, dice_);
  stage_.log.say("== an operator moves the group to {}", arbiter);
  crash_something_soon(arbiter);
  change_to(arbiter);
}

void Changes::go_alone_and_back() {
  stage_.log.say("== an operator goes back to one broker, and later to a group");
  const std::string arbiter = any_arbiter(stage_.plan, dice_);
  crash_something_soon(arbiter);
  change_to("");
  world_.run_for(dice_.between(1100ms, 3s));
  if (dice_.one_in(2)) {
    crash_something_soon(arbiter);
    return change_to(arbiter);
  }
  FakeBroker& lone = world_.primary();
  for (const std::string& flag : {std::string(), arbiter}) {
    world_.run_for(dice_.between(100ms, 1s));
    world_.crash(lone);
    world_.set_flags(lone, flag);
    world_.start(lone);
  }
  crash_something_soon(arbiter);
  world_.run_for(1100ms);
}

// It is back within a second.
void Changes::crash_something_soon(const std::string& new_arbiter) {
  const Duration delay = dice_.up_to(dice_.one_in(4) ? 100ms : 20ms);
  const Duration downtime = dice_.skewed(900ms);
  if (dice_.one_in(4)) {
    bool& down = world_.arbiters[new_arbiter].down;
    world_.later(delay, [&down] { down = true; });
    return world_.later(delay + downtime + 1us, [&down] { down = false; });
  }
  world_.later(delay, [&world = world_, &log = stage_.log, &node = dice_.among(world_.brokers), downtime] {
    log.say("== {} crashes", name_of(node.machine()));
    world.crash(node);
    world.later(downtime, [&world, &node] { node.replica ? void() : world.start(node); });
  });
}

// As the command does, it asks the primary, or else the member with the newest data.
void Changes::change_to(const std::string& arbiter) {
  const auto rank = [](const FakeBroker& node) {
    const wire::Report report = node.report();
    return std::tuple(report.epoch.number, report.primary, report.led_epoch);
  };
  for (int tries = 0; tries < 10; ++tries) {
    const FakeBroker& node = *std::ranges::max_element(world_.brokers, {}, rank);
    const client::Outcome& outcome = operator_.await(
        operator_.group().query(wire::Reconfigure{0, arbiter, node.report().changes}, node.index));
    world_.run_for(1100ms);
    if (!outcome.error) return;
    stage_.log.say("== the operator is told: {}", outcome.error->what());
  }
  throw Violation("liveness", "a routine change cannot be made");
}

}  // namespace baton::sim
