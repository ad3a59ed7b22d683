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

TEST_CASE("a vote that was never confirmed leaves nothing behind when its session is lost later") {
  World world(three);
  world.run_for(past_the_cap);
  FakeBroker& slow = world.brokers[2];
  FakeClient& other = world.add_client();
  slow.cut_from_clients = true;  // Its tokens fall behind, so its vote needs a raise.
  other.hold("b");
  other.frozen = true;
  slow.cut_from_clients = false;
  FakeClient& holder = world.add_client(20s);
  holder.await(holder.core().connect());
  world.run_for(1s);
  slow.distance = 10ms;
  const Id held = holder.hold("a");
  holder.on_send = [&](const auto& frame) {
    return slow.frozen = slow.frozen || carries<wire::Raise>(frame), true;
  };
  world.run_for(std::chrono::seconds(GENERATE(range(18, 30))));
  REQUIRE(slow.frozen);
  holder.on_send = [](const auto&) { return true; };
  slow.frozen = false;
  world.run_for(30s);
  holder.release(held);
  world.run_for(1s);
  CHECK(slow.replica->primary()->table().find("a") == nullptr);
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
  CHECK((!stale.error && !stale.yes));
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
  REQUIRE(admin.await(admin.group().request(wire::Evict{"a"})).count == 1);
  world.kill(admin);
  world.brokers[0].cut_from_clients = world.brokers[2].cut_from_clients = false;
  world.run_for(100ms);
  CHECK(holder.held_until(held).value() < promised - 1s);
  world.run_until([&] { return !holder.holds(held); });
  // Its vote at the last broker stays with it, so the next needs both of the others.
  next.await(waiting);
  CHECK(world.now() >= promised);
}

}  // namespace baton::test
