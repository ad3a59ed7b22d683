// What operators get wrong around a change of the group: old flags, copies, lost records and late orders.
#include "tests/unit/reconfiguring.h"

namespace baton::test::reconfiguring {

TEST_CASE("the record that a group has left behind makes no primary, under any flag") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  make_change(world, second_arbiter);
  world.arbiters["witness://alias"].record = world.arbiter.record;
  standby.cut_from_peers = true;
  world.run_for(2s);
  FakeBroker& leader = world.primary();
  FakeBroker& loser = &leader == &primary ? standby : primary;
  world.arbiters["witness://alias"].record.epoch = leader.report().epoch;
  restart_with_flags(world, loser,
                     GENERATE(as<std::string>{}, first_arbiter, "witness://alias", "witness://mistyped"));
  world.run_for(5s);
  CHECK(leader.report().primary);
  CHECK_FALSE(loser.report().primary);
}

TEST_CASE("a member that missed a change, or is new, learns of it despite its old flags") {
  World world({2});
  FakeBroker& standby = world.standby();
  GENERATE(true, false) ? world.wipe(standby) : world.crash(standby);
  world.run_for(1s);
  make_change(world, second_arbiter);
  world.start(standby);
  world.await_all_in_sync();
  world.crash(world.primary());
  CHECK(&world.primary() == &standby);
  CHECK(world.arbiters[second_arbiter].record.primary == standby.disk.broker);
}

TEST_CASE("an arbiter that has lost its record gets one again, and a group can go back to one that it left") {
  World world({2});
  Locks locks(world);
  if (GENERATE(true, false)) {
    world.arbiter.record = {};
  } else {
    make_change(world, second_arbiter);
  }
  make_change(world, first_arbiter);
  world.crash(world.primary());
  locks.check_kept_and_granting();
}

TEST_CASE("a member whose flags were taken out too soon cannot go alone beside the primary") {
  World world({2});
  FakeBroker& former = world.primary();
  world.crash(former);
  world.primary();
  world.set_flags(former, "");
  world.start(former);
  FakeClient& client = world.add_client();
  const auto& error = client.await(order_change(client, former, "")).error;
  REQUIRE(error);
  CHECK_THAT(error->what(), Catch::Contains("put --peer and --arbiter back"));
  world.run_for(5s);
  CHECK_FALSE(former.report().primary);
}

TEST_CASE("moving to a copy of the arbiter voids the original's record too") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  world.arbiters[second_arbiter].record = world.arbiters["witness://alias"].record = world.arbiter.record;
  make_change(world, second_arbiter);
  world.crash(standby);
  world.run_for(2s);
  world.crash(primary);
  world.set_flags(standby, "witness://alias");
  world.start(standby);
  world.run_for(10s);
  CHECK_FALSE(standby.report().primary);
}

TEST_CASE("a survivor that is forced to be lone stays so, and can become a pair again") {
  World world({.brokers = 2, .cap = 5s});
  make_change(world, second_arbiter);
  FakeBroker& survivor = world.primary();
  FakeBroker& lost = world.standby();
  world.wipe(lost);
  restart_with_flags(world, survivor, "");
  world.run_for(2s);
  world.inject(world.add_client(), wire::Promote{0, 1}, survivor.index);
  world.run_until([&] { return survivor.report().primary; });
  restart_with_flags(world, survivor, "");
  world.run_until([&] { return survivor.report().primary; }, 2s);

  world.set_flags(lost, "witness://third");
  world.start(lost);
  restart_with_flags(world, survivor, "witness://third");
  world.await_all_in_sync();
  CHECK(world.arbiters["witness://third"].record.has_standby(lost.disk.broker));
}

TEST_CASE("a removed standby never leads, and can join again") {
  World world({2});
  Locks locks(world);
  FakeBroker& lone = world.primary();
  FakeBroker& removed = world.standby();
  const bool was_down = GENERATE(true, false);
  if (was_down) world.crash(removed);
  world.run_for(1s);
  make_change(world, "");
  world.crash(lone);
  restart_with_flags(world, removed, first_arbiter);
  world.run_for(3s);
  CHECK(primaries_in(world) == 0);

  const bool has_new_flags = GENERATE(true, false);
  restart_with_flags(world, lone, has_new_flags ? "" : first_arbiter);
  locks.check_kept_and_granting();
  CHECK(removed.notes("it was removed") == !(was_down && has_new_flags));
  has_new_flags ? restart_with_flags(world, lone, first_arbiter) : make_change(world, first_arbiter);
  world.await_all_in_sync();
  world.crash(lone);
  locks.check_kept_and_granting();
}

TEST_CASE("a copy of a broker that has gone alone does not lead beside it") {
  World world({2});
  FakeBroker& lone = world.primary();
  FakeBroker& copy = world.standby();
  make_change(world, "");
  world.copy_folder(lone, copy, broker::Origin::moved);
  copy.cut_from_peers = true;
  world.start(copy);
  world.run_for(3s);
  CHECK_FALSE(copy.report().primary);
}

TEST_CASE("a copy of a lone broker's folder does not lead beside an original that has since moved") {
  World world({2});
  FakeBroker& lone = world.primary();
  FakeBroker& copy = world.standby();
  make_change(world, "");
  const FakeBroker earlier{.disk = lone.disk, .written_at = lone.written_at};
  world.move_folder(lone);
  world.start(lone);
  REQUIRE(&world.primary() == &lone);
  world.crash(lone);
  world.copy_folder(earlier, copy, broker::Origin::moved);
  for (FakeBroker& node : world.brokers) world.start(node);
  world.run_for(3s);
  CHECK(lone.report().primary);
  CHECK(copy.log.find("it is the only broker") == std::string::npos);
  CHECK(copy.notes("it was removed"));
}

TEST_CASE("a new member that knew the arbiter's new address first uses it once the primary does") {
  World world({2});
  make_change(world, second_arbiter);
  FakeBroker& primary = world.primary();
  FakeBroker& newcomer = world.standby();
  constexpr const char* new_address = "etcd://moved";
  world.wipe(newcomer);
  restart_with_flags(world, newcomer, new_address);
  world.await_all_in_sync();
  REQUIRE(newcomer.notes("set --arbiter etcd://second"));

  world.arbiters[second_arbiter].down = true;
  world.arbiters[new_address].record = world.arbiters[second_arbiter].record;
  restart_with_flags(world, primary, new_address);
  world.run_for(3s);
  world.await_all_in_sync();
  CHECK_FALSE(newcomer.notes("set --arbiter"));
  world.crash(primary);
  world.run_until([&] { return newcomer.report().primary; }, 5s);
}

TEST_CASE("a lone broker that is given a peer has no heir until its folder is a pair's") {
  World world({2, true, false});
  start_again_lone(world);
  FakeBroker& lone = world.broker;
  FakeBroker& newcomer = world.brokers[1];
  lone.disk_stalled = true;
  restart_with_flags(world, lone, "none");
  world.run_for(500ms);
  restart_with_flags(world, lone, "");
  lone.disk_stalled = false;
  lone.cut_from_clients = true;
  world.add_client().ask("a");
  world.run_for(4s);
  CHECK(lone.report().primary);
  CHECK_FALSE(newcomer.report().primary);
}

TEST_CASE("a lone broker that crashes as it becomes a pair leads again") {
  World world({2, true, false});
  start_again_lone(world);
  FakeBroker& lone = world.broker;
  lone.disk_stalled = true;
  restart_with_flags(world, lone, "none");
  world.run_for(500ms);
  restart_with_flags(world, lone, "none");
  lone.disk_stalled = false;
  world.await_all_in_sync();
  CHECK(lone.report().primary);
}

TEST_CASE("a lone broker forms no group with a peer that is down or has data, nor over a record in use") {
  World world({2});
  FakeBroker& peer = world.brokers[1];
  start_again_lone(world);
  world.run_for(100ms);
  const std::string cause = GENERATE("is down", "has data of its own", "another group's record");
  if (cause == "is down") world.crash(peer);
  if (cause == "has data of its own") {
    world.copy_folder(world.broker, peer, broker::Origin::moved);
    peer.disk.ledger.group.primary = peer.disk.broker;
    world.start(peer);
  }
  if (cause == "another group's record") world.arbiter.record = {world.broker.report().epoch, 1, 99};
  if (cause == "another group's record") ++world.arbiter.record.epoch.group;
  const broker::Roster before = world.arbiter.record;
  restart_with_flags(world, world.broker, first_arbiter);
  world.run_for(3s);
  CHECK(primaries_in(world) == 0);
  CHECK(world.broker.notes(cause));
  CHECK(world.arbiter.record == before);

  restart_with_flags(world, world.broker, "");
  CHECK(&world.primary() == &world.broker);
}

TEST_CASE("an order that was held up does not undo a later change") {
  World world({.brokers = 2});
  const wire::Reconfigure go_alone{0, "", world.primary().report().changes};
  make_change(world, "");
  make_change(world, second_arbiter);
  FakeClient& late = world.add_client();
  const auto& error = late.await(late.group().query(go_alone)).error;
  REQUIRE(error);
  CHECK_THAT(error->what(), Catch::Contains("another change came first"));
  CHECK_FALSE(world.primary().disk.membership.arrangement.alone);
}

}  // namespace baton::test::reconfiguring
