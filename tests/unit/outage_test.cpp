// What a client says when the trouble is with its brokers, and not with the lock.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {

TEST_CASE("a wait that times out in a recovery is unavailable, and afterwards a timeout") {
  World world(GENERATE(Deployment{}, Deployment{.brokers = 3, .majority = true}));
  const Duration poll = GENERATE(Duration{}, Duration(100ms));
  FakeClient& holder = world.add_client(30s);
  FakeClient& dead = world.add_client(10s);
  holder.hold("taken");
  dead.hold("other");
  world.kill(dead);
  for (FakeBroker& node : world.brokers) {
    world.crash(node);
    world.start(node);
  }
  FakeClient& waiter = world.add_client();
  const Id patient = waiter.ask({.terms = {"taken"}, .timeout = 15s});
  CHECK(waiter.error_of(waiter.ask({.terms = {"free"}, .timeout = 1s, .poll = poll})) ==
        (world.brokers.size() == 1 ? ErrorCode::unavailable : ErrorCode::no_majority));
  CHECK(waiter.error_of(patient) == ErrorCode::timeout);
}

TEST_CASE("a wait that times out with no working primary is unavailable") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& waiter = world.add_client();
  holder.hold("a");
  const int fault = GENERATE(0, 1, 2);
  world.broker.disk_stalled = fault == 0;
  const Id waiting = waiter.ask({.terms = {"a"}, .timeout = 3s});
  world.run_for(100ms);
  world.broker.frozen = fault == 1;
  if (fault == 2) world.crash(world.broker);
  CHECK(waiter.error_of(waiting) == ErrorCode::unavailable);
}

TEST_CASE("the shortest wait for a busy lock is a timeout") {
  World world;
  FakeClient& client = world.add_client();
  client.hold("a");
  CHECK(client.error_of(client.ask({.terms = {"a"}, .timeout = 1us})) == ErrorCode::timeout);
}

TEST_CASE("a list with two unrelated groups grants nothing, until one of them is gone") {
  World world({.brokers = 2, .majority = true});
  world.brokers[GENERATE(0, 1)].distance = 20ms;
  FakeClient& client = world.add_client_of_one_group();
  for (int round = 0; round < 3; ++round) {
    CHECK_THROWS_WITH(client.hold("a"), Catch::Contains("unrelated group"));
    world.run_for(2s);
  }
  CHECK_FALSE(client.error_of(client.core().status()));
  CHECK(world.brokers[0].report().sessions + world.brokers[1].report().sessions == 0);
  world.crash(world.brokers[1]);
  world.run_for(2s);
  CHECK(client.holds(client.hold("a")));
}

TEST_CASE("a holder that meets an unrelated group keeps its lock, and takes no more") {
  World world({.brokers = 2, .majority = true});
  world.crash(world.brokers[1]);
  FakeClient& client = world.add_client_of_one_group();
  const Id held = client.hold("a");
  world.start(world.brokers[1]);
  world.run_for(10s);
  CHECK(client.error_of(client.ask("b")) == ErrorCode::invalid_argument);
  CHECK(client.holds(held));
  CHECK_FALSE(client.error_of(client.core().release(held)));
}

TEST_CASE("a group that has replaced a wiped one is used, at the same address or another") {
  World world({.brokers = 2, .majority = true});
  world.crash(world.brokers[1]);
  FakeClient& client = world.add_client_of_one_group();
  client.release(client.hold("a"));
  world.wipe(world.brokers[0]);
  world.start(world.brokers[GENERATE(0, 1)]);
  world.run_for(6s);
  CHECK(client.holds(client.hold("a")));
}

}  // namespace baton::test
