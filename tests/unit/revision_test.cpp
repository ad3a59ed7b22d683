// A group whose members run different releases, and a client that asks it for something new.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

constexpr wire::Revision older_revision = wire::Revision::release_0_1;
constexpr wire::Revision newer_revision = wire::Revision::release_0_2;

Id ask_for_new_option(FakeClient& client, const std::string& name) {
  return client.ask({.terms = {.name = name, .revision = newer_revision}});
}

void restart_as(World& world, FakeBroker& node, wire::Revision revision) {
  world.crash(node);
  node.config.revision = revision;
  world.start(node);
}

wire::Revision stored_revision(const FakeBroker& node) { return node.disk.ledger.group.revision; }

}  // namespace

TEST_CASE("a group that is asked for nothing new stores nothing new, through a failover too") {
  World world({.brokers = 2});
  FakeClient& client = world.add_client();
  client.hold("a");
  client.await(client.ask({.terms = {"b", 1min}, .detached = true}));
  restart_as(world, world.primary(), newer_revision);
  world.await_all_in_sync();
  client.hold("c");
  for (const FakeBroker& node : world.brokers) CHECK(stored_revision(node) == older_revision);
}

TEST_CASE("a new option is refused with the name of the member to upgrade, and granted once it has been") {
  World world({.brokers = 2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  restart_as(world, standby, older_revision);
  world.await_all_in_sync();

  FakeClient& client = world.add_client();
  const auto refusal = client.await(ask_for_new_option(client, "a")).error;
  REQUIRE(refusal);
  CHECK_THAT(refusal->what(),
             Catch::Contains(primary.config.peers.at(standby.index) + " runs an older release"));
  CHECK(stored_revision(primary) == older_revision);
  client.hold("plain");

  restart_as(world, standby, newer_revision);
  world.await_all_in_sync();
  CHECK_FALSE(client.error_of(ask_for_new_option(client, "a")));
  for (const FakeBroker& node : world.brokers) CHECK(stored_revision(node) == newer_revision);
}

TEST_CASE("a new option waits until every member has stored that the group uses it") {
  World world({.brokers = 2});
  FakeClient& client = world.add_client();
  client.hold("plain");
  FakeBroker& standby = world.standby();
  standby.disk_stalled = true;
  const Id wanted = ask_for_new_option(client, "a");
  world.run_for(300ms);
  CHECK_FALSE(client.granted(wanted));
  standby.disk_stalled = false;
  CHECK_FALSE(client.error_of(wanted));
  CHECK(stored_revision(standby) == newer_revision);
}

TEST_CASE("a member that cannot read the group's records is never in sync, and never takes over") {
  World world({.brokers = 2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  FakeClient& client = world.add_client();
  REQUIRE_FALSE(client.error_of(ask_for_new_option(client, "a")));

  world.wipe(standby);
  restart_as(world, standby, older_revision);
  world.run_for(10s);
  CHECK_FALSE(standby.report().in_sync);
  CHECK(primary.notes("runs an older release"));

  world.crash(primary);
  world.run_for(2min);
  CHECK_FALSE(standby.report().primary);
}

TEST_CASE("a hold with a new option lasts through a restart and a failover") {
  World world({.brokers = 2, .sync = GENERATE(true, false)});
  FakeClient& client = world.add_client();
  const Id held = ask_for_new_option(client, "a");
  REQUIRE_FALSE(client.error_of(held));
  world.crash(world.primary());
  world.run_for(10s);
  restart_as(world, world.primary(), newer_revision);
  world.run_for(10s);
  CHECK(client.holds(held));
  CHECK(world.primary().report().holds == 1);
}

}  // namespace baton::test
