// Who may take over, and what a group does when nobody may.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

bool has_primary(const World& world) {
  return std::any_of(world.brokers.begin(), world.brokers.end(),
                     [](const auto& node) { return node.report().primary; });
}

}  // namespace

TEST_CASE("a standby that comes straight back in the other mode is dropped at once") {
  World world({2, true});
  FakeBroker& standby = world.standby();
  world.crash(standby);
  standby.config.sync = false;
  world.start(standby);
  world.run_for(200ms);
  CHECK(world.arbiter.record.standbys.empty());
}

TEST_CASE("members that do not belong together say so, and do not mirror") {
  World world({2, true});
  FakeBroker& standby = world.standby();
  const FakeBroker& primary = world.primary();
  world.crash(standby);
  world.run_for(1s);
  const std::string mistake = GENERATE("--replication", "another group", "same id");
  if (mistake == "--replication") standby.config.sync = false;
  if (mistake == "another group") standby.disk.ledger.group.epoch.group += 100;
  if (mistake == "same id") standby.disk.broker = primary.disk.broker;
  world.start(standby);
  world.run_for(10s);
  CHECK(standby.notes(mistake));
  CHECK(primary.notes(mistake));
  CHECK(primary.report().primary);
  CHECK_FALSE((standby.report().in_sync || standby.report().primary));
}

TEST_CASE("a member's folder does not start as a lone primary") {
  World world({2, true});
  FakeBroker& standby = world.standby();
  world.crash(world.primary());
  world.crash(standby);
  world.set_flags(standby, "");
  world.start(standby);
  world.run_for(10s);
  CHECK_FALSE(has_primary(world));
  CHECK(standby.notes("--peer"));
}

TEST_CASE("a winner that crashes before it has stored its epoch leaves no heir beside the old primary") {
  World world({3, true});
  FakeBroker& old = world.primary();
  FakeBroker& winner = world.brokers[(old.index + 1) % 3];
  FakeBroker& third = world.brokers[(old.index + 2) % 3];
  world.crash(third);
  FakeClient& holder = world.add_client(30s);
  const Id held = holder.hold("a");
  world.run_for(1s);
  holder.cut_from = third.index;
  old.cut_from_peers = old.cut_from_arbiter = winner.disk_stalled = true;
  world.start(third);
  world.run_for(2s);
  REQUIRE(world.arbiter.record.primary == winner.disk.broker);

  // It has forgotten that it won, and reaches only the old primary.
  world.crash(winner);
  winner.disk_stalled = old.cut_from_peers = false;
  winner.cut_from_arbiter = true;
  old.on_peer_frame =
      winner.on_peer_frame = [&](const auto& frame) { return frame.from != third.disk.broker; };
  third.on_peer_frame = [](const auto&) { return false; };
  world.start(winner);
  FakeClient& rival = world.add_client();
  rival.cut_from = old.index;
  const Id waiting = rival.ask("a");
  world.run_for(40s);
  REQUIRE(holder.holds(held));
  CHECK_FALSE(rival.granted(waiting));
}

TEST_CASE("a run of greetings from a standby costs the primary one question") {
  World world({2, true});
  FakeClient& client = world.add_client(60s);
  client.hold("a");
  world.run_for(1s);
  const client::Link standby = world.standby().index;
  constexpr int greetings = 15;
  int questions = 0;
  client.on_send = [&](const wire::ClientFrame& frame) {
    questions += std::holds_alternative<wire::Status>(frame) ? 1 : 0;
    return true;
  };
  for (int count = 0; count < greetings; ++count) {
    client.core().greeted(standby);
    world.run_for(5ms);
  }
  CHECK(questions == greetings + 1);
}

}  // namespace baton::test
