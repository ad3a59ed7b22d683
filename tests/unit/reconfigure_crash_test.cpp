// Each routine change of a group, with a crash at every step.
#include "tests/unit/reconfiguring.h"

namespace baton::test::reconfiguring {
namespace {

// It differs after each step: a line in a log, a write to a disk, or a swap.
auto progress_of(const World& world) {
  std::vector<std::tuple<std::size_t, broker::MembershipRecord, bool>> members;
  members.reserve(world.brokers.size());
  for (const FakeBroker& node : world.brokers)
    members.emplace_back(node.log.size(), node.disk.membership, node.has_unwritten());
  std::vector<broker::Roster> records;
  records.reserve(world.arbiters.size());
  for (const auto& [name, arbiter] : world.arbiters) records.push_back(arbiter.record);
  return std::pair(members, records);
}

// Returns false if the steps ran out first.
bool take_steps(World& world, int steps) {
  for (; steps > 0; --steps) {
    const Time end = world.now() + 300ms;
    world.run_until(
        [&, before = progress_of(world)] { return progress_of(world) != before || world.now() >= end; });
    if (world.now() >= end) return false;
  }
  return true;
}

struct Story {
  std::string name;
  Deployment deployment;
  std::string target;
  bool is_old_arbiter_lost = false;
  bool starts_lone = false;
};

enum class Victim : std::uint8_t { primary, standby, both, new_arbiter, command };

// Returns whether the change has more steps.
bool crash_at_step(const Story& story, Victim victim, int step) {
  CAPTURE(story.name, victim, step);
  World world(story.deployment);
  if (story.starts_lone) start_again_lone(world);
  Locks locks(world);
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.brokers[primary.index == 0 ? 1 : 0];
  FakeClient& command = world.add_client();
  world.arbiter.down = story.is_old_arbiter_lost;
  story.starts_lone ? restart_with_flags(world, primary, story.target)
                    : void(order_change(command, primary, story.target));
  const bool has_more = take_steps(world, step);

  if (victim == Victim::primary || victim == Victim::both) world.crash(primary);
  if (victim == Victim::standby || victim == Victim::both) world.crash(standby);
  world.arbiters[story.target].down = victim == Victim::new_arbiter;
  world.kill(command);
  world.run_for(1200ms);
  CHECK(primaries_in(world) <= 1);
  world.arbiters[story.target].down = false;
  for (FakeBroker& node : world.brokers) node.replica ? void() : world.start(node);
  world.run_for(story.deployment.has_arbiter ? 1500ms : 3s);
  if (!story.starts_lone) make_change(world, story.target);
  locks.check_kept_and_granting();

  // The old arbiter is back, and the flags still name it.
  world.arbiter.down = false;
  if (!story.target.empty()) world.await_all_in_sync();
  world.run_for(200ms);
  FakeBroker& last = world.primary();
  world.crash(last);
  if (story.target.empty()) {
    world.run_for(1500ms);
    CHECK(primaries_in(world) == 0);
    world.start(last);
  }
  locks.check_kept_and_granting();
  if (story.target.find("://") != std::string::npos)
    CHECK(world.arbiters[story.target].record.primary == world.primary().disk.broker);
  return has_more;
}

void crash_at_every_step(const Story& story) {
  using enum Victim;
  for (const Victim victim : {primary, standby, both, new_arbiter, command}) {
    if (victim == new_arbiter && story.target.find("://") == std::string::npos) continue;
    int steps = 0;
    while (crash_at_step(story, victim, steps)) ++steps;
    CHECK(steps >= 6);
  }
}

}  // namespace

TEST_CASE("a lone broker becomes a pair, with a crash at every step") {
  crash_at_every_step({.name = "pair", .deployment = {2}, .target = first_arbiter, .starts_lone = true});
}

TEST_CASE("a lost witness is replaced, with a crash at every step") {
  crash_at_every_step({"replace", {2}, "witness://spare", true});
}

TEST_CASE("a group moves to etcd, with a crash at every step") {
  crash_at_every_step(
      GENERATE(Story{"pair", {2, false}, second_arbiter}, Story{"three", {3}, second_arbiter}));
}

TEST_CASE("a pair goes back to one broker, with a crash at every step") {
  crash_at_every_step({"alone", {2}, "", GENERATE(false, true)});
}

TEST_CASE("a pair gets an arbiter or gives it up, with a crash at every step") {
  crash_at_every_step(
      GENERATE(Story{"gets", {2, true, false}, second_arbiter}, Story{"gives up", {2}, "none"}));
}

}  // namespace baton::test::reconfiguring
