// Majority mode, over three independent brokers.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

constexpr Deployment three{.brokers = 3, .majority = true};
constexpr Duration past_the_cap = 62s;

std::optional<ErrorCode> try_once(FakeClient& client, const std::string& name) {
  return client.error_of(client.ask({.terms = {name}, .timeout = 0s}));
}

}  // namespace

TEST_CASE("a frozen broker adds no wait to a grant or a hand-over, whichever it is") {
  World world(three);
  world.run_for(past_the_cap);
  FakeClient& holder = world.add_client();
  FakeClient& waiter = world.add_client();
  const Id held = holder.hold("a");
  const Id waiting = waiter.ask("a");
  world.run_for(1s);
  int asks = 0;
  waiter.on_send = [&](const auto& frame) { return asks += carries<wire::Acquire>(frame) ? 1 : 0, true; };
  world.run_for(10s);
  CHECK(asks == 0);

  world.brokers[GENERATE(0, 1, 2)].frozen = true;
  const Time start = world.now();
  holder.await(holder.core().release(held));
  waiter.await(waiting);
  holder.hold("b");
  CHECK(try_once(holder, "a") == ErrorCode::busy);
  CHECK(world.now() - start < 2ms);
  world.run_for(1min);
  CHECK(waiter.holds(waiting));
}

TEST_CASE("a check that the silent broker could tip is an error, and not a no") {
  World world(three);
  world.run_for(past_the_cap);
  FakeClient& holder = world.add_client();
  FakeClient& resource = world.add_client();
  holder.cut_from = 0;
  resource.cut_from = 1;
  const wire::Token token = holder.token(holder.hold("a"));

  CHECK(resource.error_of(resource.core().check("a", token)) == ErrorCode::no_majority);
  const client::Outcome& stale = resource.await(resource.core().check("a", token - 1));
  CHECK((!stale.error && stale.number == 0));
}

TEST_CASE("a TTL that is over before the votes are in ends the acquire, and says so") {
  World world(three);
  world.run_for(past_the_cap);
  FakeClient& client = world.add_client();
  for (std::size_t index = GENERATE(0, 1); index < 3; ++index) world.brokers[index].distance = 15ms;

  CHECK_THROWS_WITH(client.hold({{"a", 25ms}}), Catch::Contains("a TTL of 25ms runs out"));
  CHECK(client.holds(client.hold({{"a", 200ms}})));
}

TEST_CASE("tokens rise from one majority to another whose counters are behind") {
  World world(three);
  world.wipe(world.brokers[0]);
  world.run_for(1h);
  world.start(world.brokers[0]);
  world.run_for(past_the_cap);
  FakeClient& early = world.add_client();
  FakeClient& late = world.add_client();
  early.cut_from = 2;
  late.cut_from = 0;
  const Id first = early.hold("a");
  CHECK(early.await(early.core().check("a", early.token(first))).number == 1);
  early.await(early.core().release(first));
  world.crash(world.brokers[1]);
  world.start(world.brokers[1]);
  CHECK(late.token(late.hold("a")) > early.token(first));
}

TEST_CASE("a wiped broker's vote counts only with all the others, until it is as old as its cap") {
  World world(three);
  world.run_for(past_the_cap);
  FakeClient& holder = world.add_client(30s);
  FakeClient& rival = world.add_client();
  holder.cut_from = 2;
  const Id held = holder.hold("a");
  holder.frozen = true;
  world.wipe(world.brokers[1]);
  world.start(world.brokers[1]);
  CHECK(try_once(rival, "a") == ErrorCode::busy);
  CHECK_FALSE(try_once(rival, "b"));
  rival.cut_from = 0;
  CHECK(try_once(rival, "a") == ErrorCode::no_majority);
  const Id waiting = rival.ask("a");
  world.run_until([&] { return rival.granted(waiting); });
  CHECK_FALSE(holder.holds(held));
}

TEST_CASE("contenders that split the vote all get their turns") {
  World world({.brokers = GENERATE(3U, 5U), .majority = true});
  world.run_for(GENERATE(Duration{}, past_the_cap));
  std::vector<std::pair<FakeClient*, Id>> waits;
  for (std::size_t index = 0; index < world.brokers.size(); ++index) {
    FakeClient& client = world.add_client();
    client.await(client.core().connect());
    waits.emplace_back(&client, 0);
  }
  world.run_for(10ms);
  // Each is first at a different broker, since its asks reach the others only when they are repeated.
  for (std::size_t index = 0; index < waits.size(); ++index) {
    for (FakeBroker& node : world.brokers) node.cut_from_clients = node.index != index;
    waits[index].second = waits[index].first->ask("a");
    world.run_for(500us);
  }
  for (FakeBroker& node : world.brokers) node.cut_from_clients = false;
  world.run_until(
      [&] {
        std::erase_if(waits, [](auto& wait) {
          return wait.first->granted(wait.second) && (wait.first->release(wait.second), true);
        });
        return waits.empty();
      },
      400ms);
  CHECK(waits.empty());
}

TEST_CASE("a hold outlives one broker after another, and is lost with its majority") {
  World world(three);
  world.run_for(past_the_cap);
  FakeClient& holder = world.add_client();
  const Id held = holder.hold("a");
  for (FakeBroker& node : world.brokers) {
    world.crash(node);
    world.run_for(10s);
    world.start(node);
    world.run_for(10s);
  }
  CHECK(holder.holds(held));
  world.crash(world.brokers[0]);
  world.crash(world.brokers[1]);
  world.run_for(5s);
  CHECK(holder.losses == std::vector{held});
  CHECK(try_once(holder, "b") == ErrorCode::no_majority);
  CHECK(holder.error_of(holder.ask("b")) == ErrorCode::no_majority);
}

TEST_CASE("a holder that is cut from one broker and evicted on another gets all the time it was promised") {
  World world(three);
  world.run_for(past_the_cap);
  FakeClient& holder = world.add_client();
  FakeClient& next = world.add_client();
  const Id held = holder.hold("a");
  const Id waiting = next.ask("a");
  holder.cut_from = 0;
  world.run_for(3s);
  const Time promised = holder.held_until(held).value();
  FakeClient& admin = world.add_client_of_one_group();
  world.disconnect(admin, 0);
  world.disconnect(admin, 2);
  world.brokers[0].cut_from_clients = world.brokers[2].cut_from_clients = true;
  REQUIRE(admin.await(admin.group().request(wire::Evict{"a"})).number == 1);
  world.kill(admin);
  world.brokers[0].cut_from_clients = world.brokers[2].cut_from_clients = false;
  world.run_for(100ms);
  CHECK(holder.held_until(held).value() < promised - 1s);
  world.run_until([&] { return !holder.holds(held); });
  // Its vote at the last broker stays with it, so the next needs both of the others.
  next.await(waiting);
  CHECK(world.now() >= promised);
}

TEST_CASE("a vote that comes with its TTL over does not count") {
  World world(three);
  world.run_for(past_the_cap);
  FakeClient& client = world.add_client();
  client.await(client.core().connect());
  world.run_for(10ms);
  world.brokers[1].frozen = world.brokers[2].frozen = true;
  int lost = 0;
  client.on_receive = lose_first<wire::Granted>(lost);
  const Id call = client.ask({{"a", 100ms}});
  world.run_for(400ms);
  world.brokers[1].frozen = false;
  client.await(call);
  CHECK(client.holds(call));
}

TEST_CASE("with only a bare majority of the votes, a release and a check wait for no frozen broker") {
  World world(three);
  world.run_for(past_the_cap);
  FakeClient& holder = world.add_client();
  FakeClient& other = world.add_client();
  holder.cut_from = 0;
  const Id held = holder.hold("a");
  CHECK(other.await(other.core().check("a", holder.token(held))).number == 1);
  world.brokers[2].frozen = true;
  const Time start = world.now();
  CHECK(other.error_of(other.core().check("a", holder.token(held))) == ErrorCode::no_majority);
  CHECK_FALSE(holder.error_of(holder.core().release(held)));
  CHECK(world.now() - start < 600ms);
}

TEST_CASE("in majority mode too, a TTL starts when the lock is won") {
  World world(three);
  world.run_for(past_the_cap);
  FakeClient& holder = world.add_client();
  FakeClient& waiter = world.add_client();
  holder.cut_from = 0;
  const Id held = holder.hold("a");
  const Id waiting = waiter.ask({{"a", 3s}});
  world.run_for(2s);
  world.brokers[2].frozen = true;
  holder.release(held);
  waiter.await(waiting);
  CHECK(waiter.core().remaining(waiting) > 2900ms);
}

}  // namespace baton::test
