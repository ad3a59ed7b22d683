// A pair with nobody to ask: when the standby takes over, and when it trusts its copy.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

// The primary grants a lock that its standby never hears of, and dies.
void check_lone_grant_is_respected(World& world) {
  FakeClient& holder = world.add_client();
  const Id held = holder.hold("a");
  holder.frozen = true;
  world.crash(world.primary());
  FakeClient& rival = world.add_client();
  const Id waiting = rival.ask("a");
  world.run_until([&] { return rival.granted(waiting); });
  CHECK_FALSE(holder.holds(held));
}

// The primary stores a detached hold that its standby never hears of, and dies.
void check_only_the_primary_carries_on(World& world, FakeBroker& primary, const FakeBroker& standby) {
  world.add_client().hold({.terms = {"a", 1h}, .detached = true});
  world.crash(primary);
  FakeClient& rival = world.add_client();
  CHECK(rival.error_of(rival.ask("a")) == ErrorCode::unavailable);
  CHECK_FALSE(standby.report().primary);
  CHECK(standby.notes("has restarted or was dropped"));

  primary.on_peer_frame = [](const auto&) { return true; };
  world.start(primary);
  CHECK(&world.primary() == &primary);
  const Id waiting = rival.ask("a");
  world.run_for(2min);
  CHECK_FALSE(rival.granted(waiting));
}

}  // namespace

TEST_CASE("with no arbiter the standby takes over when a client asks, after the cap unless it was in sync") {
  const bool in_sync = GENERATE(true, false);
  World world({2, true, false});
  FakeBroker& old = world.primary();
  CHECK(old.notes("--arbiter none"));
  FakeBroker& heir = world.standby();
  heir.cut_from_peers = !in_sync;
  world.run_for(10s);
  world.crash(old);
  world.run_for(10s);
  CHECK_FALSE(heir.report().primary);
  const Time asked = world.now();
  world.add_client().hold("a");
  CHECK((world.now() - asked > 60s) == !in_sync);

  for (FakeBroker& node : world.brokers) node.cut_from_peers = false;
  world.start(old);
  world.await_all_in_sync();
  CHECK(old.report().in_sync);
}

TEST_CASE("with no arbiter, a late beat from before the other's epoch does not vouch for its wiped folder") {
  World world({2, true, false});
  FakeBroker& old = world.primary();
  FakeBroker& heir = world.standby();
  std::vector<broker::peer::Frame> late;
  old.on_peer_frame = [&](const auto& frame) { return late.push_back(frame), true; };
  world.run_for(200ms);
  old.on_peer_frame = [](const auto& frame) {
    return !std::holds_alternative<broker::peer::Piece>(frame.message);
  };
  world.crash(old);
  world.add_client().hold({.terms = {"a", 1h}, .detached = true});
  world.start(old);
  world.run_for(500ms);
  world.wipe(heir);
  world.run_for(5s);
  for (broker::peer::Frame& frame : late)
    old.unread.emplace_back([&] { old.replica->receive(heir.index, frame); });
  world.run_for(2s);
  CHECK_FALSE(old.report().primary);
}

TEST_CASE("with no arbiter, a standby that is cut off alerts clients once, and stays a standby") {
  World world({2, true, false});
  FakeClient& client = world.add_client(60s);
  client.hold("a");
  world.run_for(1s);
  int questions = 0;
  client.on_send = [&](const wire::ClientFrame& frame) {
    questions += std::holds_alternative<wire::Status>(frame) ? 1 : 0;
    return true;
  };
  FakeBroker& standby = world.standby();
  standby.cut_from_peers = true;
  world.run_for(3s);  // Until it has dropped the standby, the primary confirms no heartbeat.
  CHECK(std::exchange(questions, 0) > 0);
  world.run_for(10s);
  CHECK(questions == 0);
  CHECK_FALSE(standby.report().primary);
}

TEST_CASE("with no arbiter, a standby that misses only the news of its drop does not trust its copy") {
  World world({2, true, false});
  FakeBroker& standby = world.standby();
  FakeBroker& primary = world.primary();
  world.run_for(2s);
  primary.on_peer_frame = [](const auto&) { return false; };
  world.run_for(1800ms);
  standby.on_peer_frame = [](const auto&) { return false; };
  check_lone_grant_is_respected(world);
}

TEST_CASE("with no arbiter, a standby that has restarted or heard of its drop never takes over by itself") {
  World world({2, true, false});
  FakeBroker& standby = world.standby();
  FakeBroker& primary = world.primary();
  world.run_for(2s);
  primary.on_peer_frame = [](const auto&) { return false; };
  if (GENERATE(true, false)) {
    world.crash(standby);
    world.start(standby);
  }
  world.run_for(3s);
  check_only_the_primary_carries_on(world, primary, standby);
}

TEST_CASE("with no arbiter, a stale standby does not lead beside a primary that has lost its folder") {
  World world({2, true, false});
  FakeBroker& standby = world.standby();
  FakeBroker& primary = world.primary();
  world.crash(standby);
  world.add_client().hold({.terms = {"a", 1h}, .detached = true});
  world.wipe(primary);
  for (FakeBroker& node : world.brokers) world.start(node);
  world.run_for(10s);
  CHECK_FALSE((primary.report().primary || standby.report().primary));
  CHECK(standby.notes("data that is now missing"));
}

TEST_CASE("with no arbiter, a standby does not trust its copy on the word of a moved primary") {
  World world({2, true, false});
  FakeBroker& moved = world.primary();
  FakeBroker& standby = world.standby();
  world.run_for(1s);
  standby.cut_from_clients = true;
  standby.on_peer_frame = [](const broker::peer::Frame& frame) {
    return !std::holds_alternative<broker::peer::Hello>(frame.message);
  };
  world.move_folder(moved);
  world.start(moved);
  world.run_for(1500ms);
  standby.cut_from_peers = true;
  FakeClient& holder = world.add_client();
  const Id held = holder.hold("a");
  holder.frozen = true;
  world.crash(moved);

  standby.cut_from_clients = false;
  world.add_client().hold("a");
  CHECK_FALSE(holder.holds(held));
}

TEST_CASE("with no arbiter, a split heals even if the side with the later epoch has restarted") {
  World world({2, true, false});
  FakeBroker& old = world.primary();
  FakeBroker& heir = world.standby();
  old.cut_from_peers = old.cut_from_clients = true;
  FakeClient& client = world.add_client();
  client.hold("a");
  REQUIRE((old.report().primary && heir.report().primary));
  world.crash(heir);
  world.start(heir);
  old.cut_from_peers = old.cut_from_clients = false;
  world.run_until([&] { return heir.report().primary && old.report().in_sync; }, 10s);
  CHECK_FALSE(client.error_of(client.ask("b")));
}

}  // namespace baton::test
