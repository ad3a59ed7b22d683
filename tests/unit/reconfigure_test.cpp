// The rules of a change of the group.
#include "tests/unit/reconfiguring.h"

namespace baton::test::reconfiguring {
namespace {

void await_pledge(World& world, const FakeBroker& node) {
  world.run_until([&] { return node.disk.membership.pledge.binding; });
}

// It returns just before the change is on disk, and so before any other member can have heard of it.
void await_decision(World& world, const FakeBroker& node) {
  world.run_until(
      [&] { return node.unwritten_membership && node.unwritten_membership->arrangement.changes != 0; });
}

}  // namespace

TEST_CASE("a change keeps the epoch, and is answered once the standby can take over") {
  World world({2});
  const wire::Epoch epoch = world.primary().report().epoch;
  make_change(world, second_arbiter);
  const broker::Roster record = world.arbiters[second_arbiter].record;
  CHECK(record.epoch == epoch);
  CHECK(record.standbys.size() == 1);
  make_change(world, second_arbiter);
  CHECK(world.arbiters[second_arbiter].record == record);
  for (const FakeBroker& node : world.brokers) CHECK(node.notes("set --arbiter etcd://second"));
}

TEST_CASE("a change that cannot work is refused with its cause, and no member keeps anything of it") {
  World world({2});
  FakeBroker& standby = world.standby();
  FakeArbiter& second = world.arbiters[second_arbiter];
  std::string target = second_arbiter;
  const std::string cause = GENERATE("is not an arbiter", "is down", "another group's record",
                                     "has a record of epoch", "objects", "release 0.1");
  if (cause == "is not an arbiter") target = "witnes://a";
  if (cause == "is down") second.down = true;
  if (cause == "another group's record") second.record = {{99, 1}, 1, 99};
  if (cause == "has a record of epoch") second.record = {{world.arbiter.record.epoch.group, 7}, 1, 99};
  if (cause == "objects") standby.cut_from_arbiter_named = second_arbiter;
  if (cause == "release 0.1") {
    standby.config.revision = wire::Revision::release_0_1;
    restart_with_flags(world, standby, first_arbiter);
    world.run_for(2s);
  }
  const broker::Roster before = second.record;
  const std::string refusal = refusal_of_change(world, target);
  CHECK_THAT(refusal, Catch::Contains(cause));
  if (cause == "objects" || cause == "release 0.1")
    CHECK_THAT(refusal, Catch::Contains(standby.config.peers[standby.index]));
  if (cause != "objects") CHECK(second.record == before);
  CHECK_FALSE(has_stored_a_change(world));
  world.crash(world.primary());
  CHECK(&world.primary() == &standby);
}

TEST_CASE("a change waits for a standby that the old arbiter names") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  const std::string target = GENERATE(as<std::string>{}, second_arbiter, "");
  standby.cut_from_peers = true;
  primary.cut_from_arbiter_named = first_arbiter;
  world.run_for(GENERATE(0s, 2s));
  FakeClient& client = world.add_client();
  CHECK(client.error_of(order_change(client, primary, target)));
  CHECK_FALSE(has_stored_a_change(world));
  world.run_until([&] { return standby.report().primary; }, 1s);
}

TEST_CASE("with no arbiter, a change waits even for a standby that was dropped") {
  World world({2, true, false});
  FakeBroker& primary = world.primary();
  world.standby().cut_from_peers = true;
  world.run_for(4s);
  FakeClient& client = world.add_client();
  CHECK(client.error_of(order_change(client, primary, second_arbiter)));
  CHECK_FALSE(has_stored_a_change(world));
}

TEST_CASE("a standby that has pledged does not take over until it hears the outcome") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  FakeClient& client = world.add_client();
  order_change(client, primary, second_arbiter);
  await_decision(world, primary);
  standby.cut_from_peers = true;
  if (GENERATE(false, true)) restart_with_flags(world, standby, first_arbiter);
  world.run_for(5s);
  CHECK(primary.report().primary);
  CHECK_FALSE(standby.report().primary);
  CHECK(standby.notes("in the middle of a change"));
  standby.cut_from_peers = false;
  world.await_all_in_sync();
}

TEST_CASE("a takeover that lands after a pledge makes no primary") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  primary.cut_from_arbiter_named = first_arbiter;
  world.arbiter.swap_delay = 2s;
  standby.cut_from_peers = true;
  world.run_for(1200ms);
  standby.cut_from_peers = false;
  world.run_for(200ms);
  order_change(world.add_client(), primary, second_arbiter);
  await_decision(world, primary);
  standby.cut_from_peers = true;
  world.arbiter.swap_delay = {};
  world.run_for(5s);
  REQUIRE(world.arbiter.record.primary == standby.disk.broker);
  CHECK(primary.report().primary);
  CHECK_FALSE(standby.report().primary);
}

TEST_CASE("a pledge counts only once it is on disk, and so does the change") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  const bool is_pledge_stuck = GENERATE(true, false);
  standby.disk_stalled = is_pledge_stuck;
  order_change(world.add_client(), primary, second_arbiter);
  if (!is_pledge_stuck) await_pledge(world, standby);
  primary.disk_stalled = !is_pledge_stuck;
  world.run_for(500ms);
  for (const FakeBroker& node : world.brokers) CHECK(node.disk.membership.arrangement.changes == 0);
  CHECK(standby.disk.membership.pledge.binding == !is_pledge_stuck);
}

TEST_CASE("a standby that has pledged follows no later epoch before it has stored the change") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  order_change(world.add_client(), primary, second_arbiter);
  await_pledge(world, standby);
  standby.on_peer_frame = [](const auto& frame) {
    return !std::holds_alternative<broker::peer::Hello>(frame.message);
  };
  world.run_for(100ms);
  restart_with_flags(world, primary, first_arbiter);
  world.run_for(3s);
  REQUIRE(primary.report().epoch.number == 2);
  CHECK(standby.disk.membership.pledge.binding);
  CHECK_FALSE(world.arbiters[second_arbiter].record.has_standby(standby.disk.broker));
}

TEST_CASE("a primary that is lost in the middle of a change takes a forced promotion") {
  World world({.brokers = 2, .cap = 5s});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  FakeClient& client = world.add_client();
  order_change(client, primary, second_arbiter);
  await_decision(world, primary);
  standby.cut_from_peers = true;
  world.run_for(100ms);
  world.crash(primary);
  standby.cut_from_peers = false;
  world.run_for(2s);
  REQUIRE(standby.notes("promote --force"));
  CHECK_FALSE(client.error_of(client.group().query(wire::Promote{0, 1}, standby.index)));

  world.start(primary);
  world.run_for(5s);
  CHECK(standby.report().primary);
  CHECK_FALSE(primary.report().primary);
  CHECK(primary.notes("empty this broker's data folder"));
}

TEST_CASE("clients accept a promoted member that missed a change and the epochs after it") {
  World world({.brokers = 2, .cap = 5s});
  FakeBroker& primary = world.primary();
  FakeBroker& stale = world.standby();
  world.crash(stale);
  world.run_for(1s);
  make_change(world, second_arbiter);
  for (int count = 0; count < 3; ++count) {
    restart_with_flags(world, primary, first_arbiter);
    world.primary();
  }
  FakeClient& client = world.add_client();
  client.release(client.hold("a"));
  world.wipe(primary);
  world.start(stale);
  world.run_for(2s);
  world.inject(world.add_client(), wire::Promote{0, 1}, stale.index);
  world.run_for(6s);
  CHECK_FALSE(client.error_of(client.ask("a")));
}

TEST_CASE("a member of release 0.1 is never in sync after a change") {
  World world({2});
  FakeBroker& standby = world.standby();
  make_change(world, second_arbiter);
  world.wipe(standby);
  standby.config.revision = wire::Revision::release_0_1;
  restart_with_flags(world, standby, second_arbiter);
  world.run_for(3s);
  CHECK(world.arbiters[second_arbiter].record.standbys.empty());
  CHECK(world.primary().notes("runs release 0.1"));
}

TEST_CASE("with no primary, a change needs every member to show its own data") {
  World world({2});
  FakeBroker& old = world.primary();
  FakeBroker& heir = world.standby();
  old.cut_from_arbiter_named = first_arbiter;
  old.cut_from_peers = true;
  world.run_until([&] { return heir.report().primary; });
  world.arbiter.down = true;
  const bool is_wiped = GENERATE(true, false);
  is_wiped ? world.wipe(heir) : world.crash(heir);
  world.start(heir);
  old.cut_from_peers = false;
  // An empty folder fills itself from the deposed primary.
  world.run_for(2s);
  for (FakeBroker& node : world.brokers) world.crash(node);
  for (FakeBroker& node : world.brokers) world.start(node);
  world.run_for(2s);
  FakeClient& client = world.add_client();
  CHECK(client.error_of(order_change(client, old, second_arbiter)));
  CHECK(refusal_of_change(world, second_arbiter).empty() == !is_wiped);
  CHECK_FALSE(old.report().primary);
}

TEST_CASE("a pair gives up its arbiter only while both members are up") {
  World world({2});
  world.crash(world.standby());
  world.run_for(2s);
  CHECK_THAT(refusal_of_change(world, "none"), Catch::Contains("is down"));
}

TEST_CASE("a standby that followed an epoch which was never stored follows the next one of that number") {
  World world({.brokers = 3});
  FakeBroker& last = world.primary();
  FakeBroker& heir = world.brokers[(last.index + 1) % 3];
  FakeBroker& third = world.brokers[(last.index + 2) % 3];
  world.run_for(1s);
  heir.disk_stalled = true;
  third.cut_from_arbiter = true;
  world.crash(last);
  world.run_until([&] { return third.log.find("which is primary in epoch 2") != std::string::npos; });
  world.crash(heir);
  heir.disk_stalled = third.cut_from_arbiter = false;
  world.arbiter.down = true;
  world.start(last);
  world.start(heir);
  world.run_for(2s);
  make_change(world, second_arbiter);
  world.run_for(2s);
  REQUIRE(world.primary().report().epoch.number == 2);
  CHECK(third.report().in_sync);
}

TEST_CASE("a lone broker is not removed by a member that is just stepping down") {
  World world({2});
  FakeBroker& lone = world.primary();
  FakeBroker& other = world.standby();
  make_change(world, "");
  other.cut_from_peers = true;
  restart_with_flags(world, lone, second_arbiter);
  world.run_for(100ms);
  const broker::peer::Beat beat{.process = 7, .epoch = lone.report().epoch, .primary = true, .sync = true};
  const broker::peer::Hello hello{
      .process = 7, .standing = {.arrangement = lone.disk.membership.arrangement, .removed = true}};
  std::vector<broker::peer::Frame> frames{{other.disk.broker, beat}, {other.disk.broker, hello}};
  for (broker::peer::Frame& frame : frames)
    lone.unread.emplace_back([&] { lone.replica->receive(other.index, frame); });
  world.run_for(100ms);
  CHECK_FALSE(lone.disk.membership.removed);
}

TEST_CASE("an empty member learns of a change only from one that has data") {
  World world({.brokers = 3});
  make_change(world, second_arbiter);
  FakeBroker& last = world.primary();
  FakeBroker& first = world.brokers[(last.index + 1) % 3];
  FakeBroker& second = world.brokers[(last.index + 2) % 3];
  world.arbiters[second_arbiter].down = true;
  world.crash(last);
  for (FakeBroker* node : {&first, &second}) {
    world.wipe(*node);
    world.start(*node);
    world.run_for(1s);
  }
  CHECK(first.disk.membership.arrangement.changes == 1);
  CHECK(second.disk.membership.arrangement.changes == 0);
}

}  // namespace baton::test::reconfiguring
