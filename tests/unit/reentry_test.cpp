// Re-entry and failed calls never weaken a hold, or leave one behind.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

Deployment group_or_majority() { return GENERATE(Deployment{}, Deployment{.brokers = 3, .majority = true}); }

constexpr Duration above_the_cap = 24h * 300;

}  // namespace

TEST_CASE("neither a re-entry nor its renewal shortens the outer hold") {
  World world(group_or_majority());
  const Duration ttl = GENERATE(Duration(60s), Duration{});
  FakeClient& holder = world.add_client();
  FakeClient& next = world.add_client();
  const Id outer = holder.hold({{"a", ttl}, "owner"});
  const Id waiting = next.ask("a");
  const Id inner = holder.hold({{"a", 200ms}, "owner"});
  if (GENERATE(false, true)) CHECK_FALSE(holder.error_of(holder.core().renew(inner, 200ms)));
  holder.release(inner);
  world.run_for(58s);
  CHECK(holder.holds(outer));
  CHECK_FALSE(next.granted(waiting));
  world.run_for(3s);
  CHECK(next.granted(waiting) == (ttl != Duration{}));
}

TEST_CASE("a re-entry may lengthen the TTL, and the only Lock may shorten it") {
  World world(group_or_majority());
  FakeClient& holder = world.add_client();
  const Id outer = holder.hold({{"a", 1s}, "owner"});
  holder.release(holder.hold({{"a", 60s}, "owner"}));
  world.run_for(30s);
  CHECK(holder.holds(outer));
  CHECK_FALSE(holder.error_of(holder.core().renew(outer, 1s)));
  world.run_for(1s);
  CHECK_FALSE(holder.holds(outer));
}

TEST_CASE("a re-entry is refused a minimum hold that the hold does not have") {
  World world;
  FakeClient& holder = world.add_client();
  const Id outer = holder.hold({{"a", {}, 10s}, "owner"});
  CHECK(holder.error_of(holder.ask({{"a", {}, 11s}, "owner"})) == ErrorCode::invalid_argument);
  CHECK(holder.token(holder.hold({{"a", {}, 10s}, "owner"})) == holder.token(outer));
}

TEST_CASE("a renewal that is refused changes nothing") {
  World world(group_or_majority());
  for (FakeBroker& node : world.brokers) {
    world.crash(node);
    node.config.limits.ttl = 1min;
    world.start(node);
  }
  const Duration ttl = GENERATE(Duration(10s), Duration{});
  FakeClient& holder = world.add_client();
  const Id held = holder.hold({{"a", ttl}, "owner"});
  if (GENERATE(false, true)) {
    CHECK(holder.error_of(holder.core().renew(held, 2min)) == ErrorCode::limit_exceeded);
  } else {
    holder.release(holder.hold({{"a", above_the_cap}, "owner"}));
  }
  for (int round = 0; round < 30; ++round) {
    world.run_for(5s);
    REQUIRE_FALSE(holder.error_of(holder.core().renew(held, {})));
  }
  world.run_for(3min);
  CHECK(holder.holds(held) == (ttl == Duration{}));
}

TEST_CASE("a shorter renewal that gets no answer still counts") {
  World world;
  FakeClient& holder = world.add_client(60s);
  FakeClient& next = world.add_client();
  const Id held = holder.hold({{"a", 1h}});
  const Id waiting = next.ask("a");
  holder.on_receive = [](const auto&) { return false; };
  CHECK(holder.error_of(holder.core().renew(held, 10s)) == ErrorCode::unavailable);
  CHECK(holder.core().remaining(held) < 5s);
  holder.cut_off = true;
  next.await(waiting);
  CHECK_FALSE(holder.holds(held));
}

TEST_CASE("a detached grant that crosses a timeout or two cancels is given back") {
  World world;
  FakeClient& asker = world.add_client();
  asker.await(asker.core().connect());
  asker.on_receive = [](const auto& frame) { return !carries<wire::Granted>(frame); };
  const Id call = asker.ask({.terms = {"a", 1h}, .detached = true, .timeout = 100ms});
  world.run_for(50ms);
  REQUIRE(world.broker.report().holds == 1);
  if (GENERATE(false, true)) {
    asker.core().cancel(call);
    asker.core().cancel(call);
  }
  if (GENERATE(false, true)) world.restart_broker();
  CHECK(asker.error_of(call));
  world.run_for(2s);
  CHECK(world.broker.report().holds == 0);
}

TEST_CASE("a detached release whose answer dies with the primary has succeeded") {
  World world({.brokers = 2});
  FakeClient& holder = world.add_client();
  const Secret handle = holder.await(holder.ask({.terms = {"a", 1h}, .detached = true})).handle;
  bool answered = false;
  holder.on_receive = [&](const auto& frame) { return !carries<wire::Done>(frame) || !(answered = true); };
  const Id release = holder.group().request(wire::ReleaseDetached{handle});
  world.run_until([&] { return answered; });
  world.crash(world.primary());
  holder.on_receive = [](const auto&) { return true; };
  CHECK_FALSE(holder.error_of(release));
  CHECK(holder.error_of(holder.group().request(wire::ReleaseDetached{handle})) == ErrorCode::lost);
}

}  // namespace baton::test
