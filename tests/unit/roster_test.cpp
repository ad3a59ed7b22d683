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
