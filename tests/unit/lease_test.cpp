// Leases, TTLs and eviction: the client always gives up before the broker moves on.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {

TEST_CASE("a cut-off holder gives up before the next is granted, even with a slow clock and network") {
  const Duration ttl = GENERATE(Duration{}, Duration(3s));
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& next = world.add_client();
  holder.clock.rate = 0.99;
  holder.latency = GENERATE(Duration(1us), Duration(200ms));
  const Id held = holder.hold({{"a", ttl}});
  const Id waiting = next.ask("a");
  world.run_for(2s);
  holder.cut_off = true;
  world.run_until([&] { return next.granted(waiting); }, 5500ms);
  CHECK_FALSE(holder.holds(held));
  CHECK(holder.losses == std::vector{held});
}

TEST_CASE("one lost heartbeat loses nothing") {
  World world;
  FakeClient& holder = world.add_client(400ms);
  const Id held = holder.hold("a");
  int frames = 0;
  holder.on_send = [&](const auto&) { return ++frames != 1; };
  world.run_for(10s);
  CHECK(frames > 1);
  CHECK(holder.holds(held));
}

TEST_CASE("an acknowledgement that comes after the lease ended revives nothing") {
  World world;
  FakeClient& holder = world.add_client(1s);
  const Id held = holder.hold("a");
  bool beaten = false;
  holder.on_send = [&](const auto&) { return beaten = true; };
  world.run_until([&] { return beaten; });
  holder.frozen = true;
  world.run_for(800ms);
  holder.frozen = false;
  world.run_for(100ms);
  CHECK_FALSE(holder.holds(held));
  CHECK(holder.losses.size() == 1);
  CHECK_FALSE(holder.error_of(holder.ask("b")));
}

TEST_CASE("a closed connection frees nothing, unless the session asked") {
  const bool release_on_disconnect = GENERATE(false, true);
  World world;
  FakeClient& holder = world.add_client(5s, release_on_disconnect);
  FakeClient& next = world.add_client();
  holder.hold("a");
  const Id waiting = next.ask("a");
  world.kill(holder);
  world.run_for(4900ms);
  CHECK(next.granted(waiting) == release_on_disconnect);
  world.run_for(200ms);
  CHECK(next.granted(waiting));
}

TEST_CASE("a waiter frozen past its lease never takes the grant that was sent to it") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& frozen = world.add_client(1s);
  const Id held = holder.hold("a");
  const Id stale = frozen.ask("a");
  world.run_for(50ms);
  frozen.frozen = true;
  holder.release(held);
  const Id again = holder.hold("a");
  frozen.frozen = false;
  world.run_for(1s);
  CHECK_FALSE(frozen.granted(stale));
  holder.release(again);
  CHECK(frozen.await(stale).number > holder.token(again));
}

TEST_CASE("a TTL starts at the grant, however long the wait or late the news") {
  World world;
  FakeClient& holder = world.add_client(60s);
  FakeClient& waiter = world.add_client(60s);
  const Id held = holder.hold("a");
  const Id waiting = waiter.ask({{"a", 1s}});
  world.run_for(5s);
  const Duration delay = GENERATE(Duration(0ms), Duration(600ms));
  waiter.latency += delay;
  holder.release(held);
  waiter.await(waiting);
  CHECK(waiter.core().remaining(waiting) < 1s - delay);
  CHECK(waiter.core().remaining(waiting) > 850ms - delay);
}

TEST_CASE("a hold ends one TTL after the last of a hundred renewals") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& next = world.add_client();
  const Id held = holder.hold({{"a", 1s}, "owner"});
  const Id waiting = next.ask("a");
  for (int round = 0; round < 100; ++round) {
    world.run_for(500ms);
    const Id call = round % 2 == 0 ? holder.core().renew(held, {}) : holder.ask({{"a"}, "owner"});
    REQUIRE_FALSE(holder.error_of(call));
  }
  world.run_for(970ms);
  CHECK(holder.holds(held));
  CHECK_FALSE(next.granted(waiting));
  world.run_for(40ms);
  CHECK(next.granted(waiting));
  CHECK(holder.error_of(holder.core().renew(held, 1s)) == ErrorCode::lost);
  CHECK(holder.error_of(holder.core().release(held)) == ErrorCode::lost);
  world.run_for(10ms);
  CHECK(next.await(next.group().query(wire::Check{0, "a", next.token(waiting)})).number == 1);
}

TEST_CASE("a shorter renewal counts at once, and an earlier longer one cannot undo it") {
  World world;
  FakeClient& holder = world.add_client();
  const Id held = holder.hold({{"a", 3s}});
  const Id longer = holder.core().renew(held, 1h);
  world.run_for(50us);
  holder.core().renew(held, 1s);
  CHECK(holder.core().remaining(held) < 1s);
  holder.await(longer);
  CHECK(holder.core().remaining(held) < 1s);
}

TEST_CASE("a minimum hold outlasts its release, its TTL and its holder") {
  const int ending = GENERATE(0, 1, 2);
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& next = world.add_client();
  const Id held = holder.hold({{"cron", ending == 1 ? 1s : 0s, 30s}});
  const Id waiting = next.ask("cron");
  if (ending == 0) holder.release(held);
  if (ending == 2) world.kill(holder);
  world.run_for(29s);
  CHECK_FALSE(next.granted(waiting));
  world.run_for(1100ms);
  CHECK(next.granted(waiting));
}

TEST_CASE("an evicted holder is told at once, and each hold passes on when let go or with the lease") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& other = world.add_client();
  const Id a = holder.hold("a");
  holder.hold("b");
  const Id wants_a = other.ask("a");
  const Id wants_b = other.ask("b");
  CHECK(other.await(other.group().request(wire::Evict{"a"})).number == 1);
  world.run_for(100ms);
  CHECK(holder.losses.size() == 2);
  CHECK_FALSE(other.granted(wants_a));
  holder.release(a);
  world.run_for(10ms);
  CHECK(other.granted(wants_a));
  CHECK_FALSE(other.granted(wants_b));
  world.run_for(5s);
  CHECK(other.granted(wants_b));
}

TEST_CASE("an evicted holder that never hears of it runs out of lease first") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& other = world.add_client();
  const Id held = holder.hold("a");
  holder.on_receive = [](const auto& frame) { return !std::holds_alternative<wire::Refused>(frame); };
  const Id waiting = other.ask("a");
  other.group().request(wire::Evict{"a"});
  world.run_until([&] { return other.granted(waiting); }, 5100ms);
  CHECK_FALSE(holder.holds(held));
}

}  // namespace baton::test
