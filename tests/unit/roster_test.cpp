// Who may take over, and what a group does when nobody may.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

bool has_primary(const World& world) {
  return std::any_of(world.brokers.begin(), world.brokers.end(),
                     [](const auto& node) { return node.report().primary; });
}

std::optional<ErrorCode> force(FakeClient& client, const FakeBroker& node) {
  return client.error_of(client.group().query(wire::Promote{0, node.report().epoch.number}, node.index));
}

}  // namespace

TEST_CASE("a dead, silent or stalled standby is dropped in time, and rejoins") {
  World world({2, true});
  FakeClient& client = world.add_client();
  const Id held = client.hold("a");
  FakeBroker& standby = world.standby();
  const int fault = GENERATE(0, 1, 2);
  if (fault == 0) world.crash(standby);
  standby.frozen = fault == 1;
  standby.disk_stalled = fault == 2;
  const Time start = world.now();
  client.hold({.terms = {"b", 1min}, .detached = true});
  CHECK(world.now() - start < std::array{300ms, 1100ms, 3100ms}[fault]);
  CHECK(world.arbiter.record.standbys.empty());

  standby.frozen = standby.disk_stalled = false;
  if (fault == 0) world.start(standby);
  world.run_for(2s);
  CHECK(world.arbiter.record.standbys.size() == 1);
  CHECK(world.arbiter.record.epoch.number == 1);
  CHECK(client.holds(held));
}

TEST_CASE("a standby is not named until it has stored the snapshot") {
  World world({2, true});
  FakeBroker& standby = world.standby();
  world.wipe(standby);
  world.run_for(1s);
  standby.disk_stalled = true;
  world.start(standby);
  world.run_for(2s);
  CHECK(world.arbiter.record.standbys.empty());
  standby.disk_stalled = false;
  world.await_all_in_sync();
}

TEST_CASE("a dropped standby is not named again on the word of its last process") {
  World world({2, true});
  FakeBroker& standby = world.standby();
  FakeBroker& primary = world.primary();
  world.run_for(1s);
  GENERATE(true, false) ? world.stop(standby) : world.crash(standby);
  world.run_until([&] { return !standby.replica && world.arbiter.record.standbys.empty(); });
  primary.on_peer_frame = [](const broker::peer::Frame& frame) {
    return std::holds_alternative<broker::peer::Beat>(frame.message);
  };
  world.start(standby);
  world.run_for(200ms);
  CHECK(world.arbiter.record.standbys.empty());
  primary.on_peer_frame = [](const auto&) { return true; };
  world.await_all_in_sync();
}

TEST_CASE("a standby that comes straight back in the other mode is dropped at once") {
  World world({2, true});
  FakeBroker& standby = world.standby();
  world.crash(standby);
  standby.config.sync = false;
  world.start(standby);
  world.run_for(200ms);
  CHECK(world.arbiter.record.standbys.empty());
}

TEST_CASE("commits wait for a standby whose swap timed out, since it may yet land") {
  World world({2, true});
  FakeClient& client = world.add_client(60s);
  client.hold("warm up");
  FakeBroker& standby = world.standby();
  standby.cut_from_peers = standby.cut_from_arbiter = true;
  world.run_for(2s);
  world.arbiter.swap_delay = 3s;
  standby.cut_from_peers = false;
  world.run_for(1s);
  standby.cut_from_peers = true;
  const Id call = client.ask("a");
  world.run_until([&] { return !world.arbiter.record.standbys.empty(); }, 3s);
  CHECK_FALSE(client.granted(call));
  world.arbiter.swap_delay = {};
  CHECK_FALSE(client.error_of(call));
}

TEST_CASE("a dropped or wiped standby never takes over, says what it needs, and can be forced") {
  const bool wiped = GENERATE(false, true);
  World world({2, true});
  FakeClient& client = world.add_client();
  FakeBroker& standby = world.standby();
  CHECK(force(client, standby) == ErrorCode::unavailable);
  wiped ? world.wipe(standby) : world.crash(standby);
  const wire::Token token = client.token(client.hold("a"));
  world.crash(world.primary());
  world.start(standby);
  world.run_for(1min);
  CHECK_FALSE(has_primary(world));
  CHECK(standby.notes(wiped ? "wiped" : "not in sync"));

  CHECK_FALSE(force(client, standby));
  const Time forced = world.now();
  CHECK(client.token(client.hold("a")) > token);
  CHECK(world.now() - forced >= 60s);
}

TEST_CASE("a healthy pair carries on without its arbiter, and without its standby too it stops") {
  World world({2, GENERATE(true, false)});
  FakeClient& client = world.add_client();
  world.arbiter.down = true;
  const Id held = client.hold("a");
  world.run_for(1min);
  CHECK(client.holds(held));
  world.crash(world.standby());
  world.run_for(6s);
  CHECK_FALSE(client.holds(held));
  CHECK(client.error_of(client.ask("b")) == ErrorCode::unavailable);
  CHECK(world.primary().notes("cannot commit"));
  world.arbiter.down = false;
  CHECK_FALSE(client.error_of(client.ask("b")));
}

TEST_CASE("an arbiter that has lost its record is not claimed, even by a wiped member") {
  World world({2, true});
  FakeClient& client = world.add_client();
  const wire::Token token = client.token(client.hold("a"));
  world.arbiter.record = {};
  world.run_for(1s);
  CHECK(world.primary().notes("lost its record"));
  world.crash(world.brokers[0]);
  world.wipe(world.brokers[1]);
  for (const std::size_t index : {1, 0}) {
    world.start(world.brokers[index]);
    world.run_for(10s);
    CHECK(world.arbiter.record.empty());
  }
  CHECK_FALSE(force(client, world.brokers[0]));
  world.await_all_in_sync();
  CHECK(client.token(client.hold("a")) > token);
}

TEST_CASE("a standby that comes and goes while the arbiter is down costs no lease") {
  World world({2, true});
  FakeClient& client = world.add_client();
  const Id held = client.hold("a");
  FakeBroker& standby = world.standby();
  world.crash(standby);
  world.run_for(2s);
  world.arbiter.down = true;
  world.run_for(2s);
  world.start(standby);
  world.run_for(2s);
  world.crash(standby);
  world.run_for(10s);
  CHECK(client.holds(held));
}

TEST_CASE("a primary with a full or stuck disk hands over, but only to a standby whose disk works") {
  const bool both = GENERATE(false, true);
  const auto fault = GENERATE(&FakeBroker::disk_full, &FakeBroker::disk_stalled);
  World world({2, true});
  FakeClient& client = world.add_client();
  const Id held = client.hold("a");
  FakeBroker& old = world.primary();
  old.*fault = true;
  world.standby().*fault = both;
  world.add_client().ask("b");
  world.run_for(10s);
  CHECK((&world.primary() == &old) == both);
  CHECK(old.notes("disk"));
  CHECK(client.holds(held));
}

TEST_CASE("of two standbys one takes over, and the other follows it") {
  World world({3, GENERATE(true, false)});
  FakeClient& client = world.add_client();
  const Id held = client.hold("a");
  for (int round = 0; round < 2; ++round) {
    world.crash(world.primary());
    world.run_for(2s);
  }
  CHECK(world.primary().report().epoch.number == 3);
  CHECK(client.holds(held));
}

TEST_CASE("a pause of the whole group causes no failover") {
  World world({2, true});
  for (FakeBroker& node : world.brokers) node.frozen = true;
  world.run_for(10s);
  for (FakeBroker& node : world.brokers) {
    node.frozen = false;
    world.run_for(100ms);
  }
  world.run_for(2s);
  CHECK(world.arbiter.record.version == 2);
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
  standby.config.peers.clear();
  standby.config.arbitration = broker::peer::Arbitration::none;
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
