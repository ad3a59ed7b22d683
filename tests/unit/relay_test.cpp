// A relay holds no truth: what it passes on, what it answers, and what its loss costs.
#include "broker/sessions/relayed.h"
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

std::size_t parcels_in(const wire::ClientFrame& frame) {
  const auto* bundle = std::get_if<wire::Bundle>(&frame);
  return bundle != nullptr ? bundle->parcels.size() : 0;
}

TEST_CASE("a relay follows a failover, and its holders and waiters carry on in order") {
  World world({.brokers = 2, .sync = GENERATE(true, false), .has_arbiter = GENERATE(true, false)});
  FakeRelay& relay = world.add_relay();
  FakeClient& holder = world.add_client(relay);
  FakeClient& first = world.add_client(relay);
  FakeClient& second = world.add_client(relay);
  const Id lock = holder.hold("a");
  const Id early = first.ask("a");
  world.run_for(100ms);
  const Id late = second.ask("a");
  world.run_for(100ms);
  GENERATE(true, false) ? world.crash(world.primary()) : world.cut_power(world.primary());
  world.run_for(20s);
  REQUIRE(holder.holds(lock));
  holder.release(lock);
  CHECK(first.await(early).token > holder.token(lock));
  CHECK_FALSE(second.granted(late));
}

TEST_CASE("a relay greets its quiet clients at a new epoch, so that the recovery need not wait for them") {
  World world({.brokers = 2, .sync = false});
  FakeRelay& relay = world.add_relay();
  FakeClient& holder = world.add_client(relay, 60s);
  const Id lock = holder.hold("a");
  world.run_for(100ms);
  // The relay's connection stays up, so it goes from one primary to the next with no outage between.
  world.primary().frozen = true;
  FakeClient& other = world.add_client();
  const Id wait = other.ask("b");
  world.run_for(3s);
  CHECK(other.granted(wait));
  CHECK(holder.holds(lock));
}

TEST_CASE("a relay confirms no lease, so a holder behind one that is cut off gives up first") {
  World world;
  FakeRelay& relay = world.add_relay();
  FakeClient& holder = world.add_client(relay);
  FakeClient& rival = world.add_client();
  const Id lock = holder.hold("a");
  relay.cut_off = true;
  const Id wait = rival.ask("a");
  world.run_until([&] { return !holder.holds(lock); });
  CHECK_FALSE(rival.granted(wait));
  CHECK_FALSE(rival.error_of(wait));
}

TEST_CASE("losing a relay frees nothing, but a client's own disconnection reaches the broker") {
  World world;
  FakeRelay& relay = world.add_relay();
  FakeClient& holder = world.add_client(relay, 30s, /*release_on_disconnect=*/true);
  FakeClient& neighbour = world.add_client(relay, 30s, /*release_on_disconnect=*/true);
  FakeClient& rival = world.add_client();
  const Id lock = holder.hold("a");
  const Id other = neighbour.hold("b");
  const Id wait = rival.ask("a");
  world.crash(relay);
  world.run_for(10s);
  world.start(relay);
  world.run_for(40s);
  REQUIRE((holder.holds(lock) && !rival.granted(wait)));

  world.kill(holder);
  world.run_until([&] { return rival.granted(wait); }, 100ms);
  world.run_for(40s);
  CHECK(neighbour.holds(other));
}

TEST_CASE("a relay sends many heartbeats to a frame, and a request at once") {
  World world;
  FakeRelay& relay = world.add_relay();
  for (int index = 0; index < 250; ++index) {
    world.add_client(relay).hold(std::to_string(index));
    world.run_for(5ms);
  }
  world.run_for(5s);
  std::size_t bundles = 0;
  std::size_t parcels = 0;
  relay.on_send = [&](const wire::ClientFrame& frame) {
    bundles += parcels_in(frame) != 0 ? 1 : 0;
    parcels += parcels_in(frame);
    return true;
  };
  world.run_for(5s);
  CHECK(parcels >= 250 * 3);
  CHECK(parcels >= 5 * bundles);

  FakeClient& client = world.add_client(relay);
  client.hold("first");
  const Time asked = world.now();
  client.hold("second");
  CHECK(world.now() - asked < 1ms);
}

TEST_CASE("a relay refuses admin requests unless it is told to allow them") {
  World world({.brokers = 2});
  const bool allows = GENERATE(false, true);
  FakeClient& admin = world.add_client(world.add_relay(allows));
  FakeClient& holder = world.add_client();
  const Id lock = holder.hold("a");
  const std::uint64_t epoch = world.primary().report().epoch.number;
  const auto expected = allows ? std::nullopt : std::optional(ErrorCode::not_permitted);
  CHECK(admin.error_of(admin.group().request(wire::Evict{"a"})) == expected);
  CHECK(admin.error_of(admin.group().query(wire::Switchover{0, epoch})) == expected);
  world.run_for(1s);
  CHECK(holder.holds(lock) == !allows);
  CHECK((world.primary().report().epoch.number == epoch) == !allows);
}

TEST_CASE("a relay and its broker each limit its clients, and say which limit to raise") {
  World world;
  const bool is_brokers = GENERATE(false, true);
  world.broker.config.limits.sessions_per_relay = is_brokers ? 70 : 1000;
  world.restart_broker();
  FakeRelay& relay = world.add_relay(false, is_brokers ? 1000 : 70);
  FakeClient& first = world.add_client(relay);
  const Id lock = first.hold("first");
  for (int index = 1; index < 70; ++index) world.add_client(relay).hold(std::to_string(index));
  CHECK_THROWS_WITH(world.add_client(relay).hold("over"),
                    Catch::Contains(is_brokers ? "--max-sessions-per-relay" : "--max-clients"));
  CHECK(first.holds(lock));
  CHECK_NOTHROW(world.add_client().hold("direct"));
}

TEST_CASE("a relay says why when it has no primary that can serve it") {
  World world;
  FakeRelay& relay = world.add_relay();
  const bool is_old = GENERATE(false, true);
  if (is_old) relay.sees_revision = wire::Revision::release_0_1;
  if (!is_old) world.crash(world.broker);
  CHECK_THROWS_WITH(world.add_client(relay).hold("a"),
                    Catch::Contains(is_old ? "upgrade it" : "reaches no primary"));
  CHECK(relay.core->why_unready());
}

TEST_CASE("a client's word that it is stranded does not pass a relay that reaches the primary") {
  World world({.brokers = 2, .has_arbiter = false});
  FakeRelay& relay = world.add_relay();
  const std::uint64_t epoch = world.primary().report().epoch.number;
  world.primary().cut_from_peers = true;
  world.run_for(100ms);
  for (int round = 0; round < 30; ++round) {
    relay.core->receive("stranger", encode(wire::Status{0, /*stranded=*/true}));
    world.run_for(100ms);
  }
  CHECK(world.primary().report().epoch.number == epoch);
}

TEST_CASE("with no arbiter, only a relay's client that needs a session makes the standby take over") {
  World world({.brokers = 2, .has_arbiter = false});
  FakeRelay& relay = world.add_relay();
  FakeBroker& standby = world.standby();
  FakeClient& reader = world.add_client(relay);
  world.run_for(1s);
  world.crash(world.primary());
  for (int round = 0; round < 10; ++round) {
    reader.group().query(wire::List{});
    // This one is served by another relay, and so asks only now and then.
    relay.core->receive("elsewhere", encode(wire::Status{0, /*stranded=*/true}));
    world.run_for(2s);
  }
  REQUIRE_FALSE(standby.report().primary);
  CHECK_NOTHROW(world.add_client(relay).hold("a"));
}

TEST_CASE("a quiet holder behind a relay makes a standby with no arbiter take over in time") {
  World world({.brokers = 2, .has_arbiter = false});
  FakeClient& holder = world.add_client(world.add_relay(), 60s);
  const Id lock = holder.hold("a");
  FakeBroker& standby = world.standby();
  world.run_for(1s);
  world.cut_power(world.primary());
  world.run_until([&] { return standby.report().primary; }, 1500ms);
  world.run_for(90s);
  CHECK(holder.holds(lock));
}

TEST_CASE("many floods together cannot build a long backlog at a relay, and a list of holds passes them") {
  World world;
  FakeRelay& relay = world.add_relay();
  world.add_client(relay).hold("a");
  world.broker.frozen = true;
  std::size_t bytes = 0;
  relay.on_send = [&](const wire::ClientFrame& frame) { return (bytes += encode(frame).size()) != 0; };
  const auto send = [&](const std::string& client, const wire::Request& request) {
    relay.core->receive(client, encode(wire::Requests{.first = 1, .items = std::vector(100, request)}));
    world.run_for(1ms);
  };
  for (int client = 0; client < 100; ++client)
    send(std::to_string(client), wire::Acquire{1, {std::string(1000, 'x')}});
  const std::size_t flooded = bytes;
  CHECK(flooded < 2'500'000);
  for (int frame = 0; frame < 10; ++frame) send("holder", wire::ListHold{1, {std::string(1000, 'x')}});
  CHECK(bytes > flooded + 1'000'000);
}

TEST_CASE(
    "while its broker is behind, a relay holds back a flood and still passes the flooder's heartbeats") {
  World world;
  FakeRelay& relay = world.add_relay();
  world.add_client(relay).hold("a");
  world.broker.frozen = true;
  std::size_t bytes = 0;
  std::size_t heartbeats = 0;
  relay.on_send = [&](const wire::ClientFrame& frame) {
    bytes += encode(frame).size();
    for (std::size_t index = 0; index < parcels_in(frame); ++index)
      heartbeats += std::get<wire::Bundle>(frame).parcels[index].frame.size() < 100 ? 1 : 0;
    return true;
  };
  wire::Requests flood{.heartbeat = true, .first = 1};
  flood.items.assign(100, wire::Acquire{1, {std::string(1000, 'x')}});
  for (int round = 0; round < 200; ++round) {
    relay.core->receive("flooder", encode(flood));
    world.run_for(1ms);
  }
  CHECK(bytes < 1'000'000);
  CHECK(heartbeats >= 1);
  CHECK(relay.core->counts().dropped > 150);
}

TEST_CASE("a snapshot carries more sessions than fit in one piece") {
  World world({.brokers = 2});
  FakeBroker& standby = world.standby();
  FakeBroker& primary = world.primary();
  world.wipe(standby);
  FakeClient& opener = world.add_client();
  for (std::uint64_t first = 1; first <= 4500; first += 250) {
    wire::Bundle bundle;
    for (std::uint64_t client = first; client < first + 250; ++client) {
      const Secret secret{
          {255, static_cast<std::uint8_t>(client), static_cast<std::uint8_t>(client >> 8), 255}};
      bundle.parcels.push_back({client, encode(wire::Open{1, secret, 1s, 60s, "one of many"})});
    }
    world.inject(opener, bundle, primary.index);
  }
  world.run_until([&] { return primary.report().sessions == 4500; });
  world.start(standby);
  world.await_all_in_sync();
  world.crash(primary);
  CHECK(world.primary().report().sessions == 4500);
}

}  // namespace
}  // namespace baton::test
