// Leases, TTLs and eviction: the client always gives up before the broker moves on.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {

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
  CHECK(next.await(next.group().query(wire::Check{0, "a", next.token(waiting)})).yes);
}

}  // namespace baton::test
