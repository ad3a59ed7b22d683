#include "tests/sim/slips.h"

namespace baton::sim {

using test::FakeBroker;

Slips::Slips(Stage& stage, Faults& faults)
    : stage_(stage),
      dice_(stage.dice),
      world_(stage.world),
      faults_(faults),
      operator_(world_.add_client(stage.plan.deployment.cap)) {}

void Slips::play_one() {
  using Slip = void (Slips::*)();
  const Slip slip =
      stage_.plan.has_arbiter()
          ? dice_.among<Slip>({&Slips::promote_stale_with_lower_cap, &Slips::promote_anyone_after_lost_record,
                               &Slips::promote_empty_strangers})
          : &Slips::start_stale_standby_alone;
  (this->*slip)();
  operator_.core().close();
  stage_.log.count(Path::operator_slip);
}

void Slips::promote_stale_with_lower_cap() {
  stage_.log.say("== an operator lowers the cap of a stale standby, and promotes it");
  FakeBroker& primary = world_.primary();
  FakeBroker& heir = world_.standby();
  leave_standbys_behind(primary);
  world_.run_for(dice_.up_to(5s));
  heir.config.limits.session_timeout = 400ms;
  faults_.set_wall_clock_right(heir);
  world_.wipe(primary);
  stage_.holds_forgotten = true;
  world_.start(heir);
  world_.run_for(1100ms);
  order_promotion(heir);
  world_.run_until([&] { return world_.arbiter.record.primary == heir.disk.broker; });
  if (dice_.one_in(2)) world_.primary();
  world_.crash(heir);
  heir.config.limits.session_timeout = stage_.plan.deployment.cap;
  start_all();
}

void Slips::promote_anyone_after_lost_record() {
  stage_.log.say("== the arbiter loses its record, and an operator promotes members at random");
  FakeBroker& primary = world_.primary();
  leave_standbys_behind(primary);
  keepsake_.take();
  world_.crash(primary);
  world_.arbiter.record = {};
  start_all();
  for (int attempt = 0; attempt < 100 && world_.arbiter.record.empty(); ++attempt) {
    order_promotion(dice_.among(world_.brokers));
    world_.run_for(dice_.skewed(500ms));
  }
  keepsake_.check();
}

void Slips::promote_empty_strangers() {
  stage_.log.say("== while the group is down, an operator promotes another under its name");
  keepsake_.take();
  std::vector<std::pair<test::FakeDisk, broker::GroupTime>> folders;
  for (FakeBroker& node : world_.brokers) {
    folders.emplace_back(node.disk, node.written_at);
    world_.wipe(node);
  }
  start_all();
  const broker::Roster before = world_.arbiter.record;
  for (int attempt = 0; attempt < 5; ++attempt) {
    order_promotion(dice_.among(world_.brokers));
    world_.run_for(dice_.skewed(500ms));
  }
  if (world_.arbiter.record.epoch.number > before.epoch.number + 1 ||
      std::ranges::any_of(world_.brokers, [](const FakeBroker& node) { return node.report().primary; })) {
    throw Violation("survival", "an empty broker has deposed the group");
  }
  for (FakeBroker& node : world_.brokers) {
    world_.crash(node);
    std::tie(node.disk, node.written_at) = folders[node.index];
  }
  start_all();
  keepsake_.check();
}

void Slips::start_stale_standby_alone() {
  stage_.log.say("== an operator starts a stale standby while the primary is down");
  FakeBroker& primary = world_.primary();
  FakeBroker& standby = world_.standby();
  leave_standbys_behind(primary);
  keepsake_.take();
  world_.crash(primary);
  world_.start(standby);
  world_.run_for(dice_.up_to(6s));
  start_all();
  keepsake_.check();
}

void Slips::leave_standbys_behind(const FakeBroker& primary) {
  for (FakeBroker& node : world_.brokers) {
    if (&node != &primary) world_.crash(node);
  }
  world_.run_for(1s);
}

// Not through the client's core, which would repeat it.
void Slips::order_promotion(FakeBroker& node) {
  world_.inject(operator_, wire::Promote{0, node.report().epoch.number}, node.index);
}

void Slips::start_all() {
  for (FakeBroker& node : world_.brokers) {
    if (!node.replica) world_.start(node);
  }
}

}  // namespace baton::sim
