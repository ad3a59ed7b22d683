// Many claims at once.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {

TEST_CASE("a burst of grants does not put off the news that a later wait is queued") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& waiter = world.add_client();
  waiter.await(waiter.core().connect());
  holder.hold("a");
  holder.latency = {};  // So that it all happens in one instant.
  for (int index = 0; index < 8000; ++index) holder.ask(std::to_string(index));
  holder.hold("last");

  bool queued = false;
  waiter.on_receive = [&](const auto& frame) {
    return queued = queued || carries<wire::Queued>(frame), true;
  };
  waiter.ask("a");
  world.run_for(11ms);
  CHECK(queued);
}

TEST_CASE("a session's remaining waits are passed over, come back in order, and end with it") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& crowd = world.add_client();
  const Id held = holder.hold("a");
  std::vector<Id> all(30);
  for (Id& wait : all) wait = crowd.ask("a");
  world.run_for(50ms);
  std::vector<Id> left;
  for (std::size_t index = 0; index < all.size(); ++index) {
    index % 3 == 0 ? crowd.core().cancel(all[index]) : left.push_back(all[index]);
  }
  world.run_for(50ms);

  world.kill(crowd);
  holder.release(held);
  const Id passing = holder.hold("a");
  crowd.frozen = false;
  world.connect(crowd);
  world.run_for(10ms);
  holder.release(passing);
  for (std::size_t index = 0; index < 10; ++index) {
    REQUIRE_FALSE(crowd.error_of(left[index]));
    CHECK(crowd.token(left[index]) == holder.token(passing) + 1 + index);
    crowd.release(left[index]);
  }
  world.run_for(50ms);
  CHECK(world.broker.report().waits == 9);
  crowd.core().close();
  world.run_for(50ms);
  CHECK(world.broker.report().waits == 0);
}

TEST_CASE("a long queue is listed in parts, with no wait missed or repeated as the queue moves") {
  World world;
  FakeClient& client = world.add_client();
  FakeClient& absent = world.add_client();
  const Id held = client.hold("a");
  constexpr std::size_t waits = 4500;
  for (std::size_t index = 0; index < waits; ++index) {
    (index / 500 % 2 == 0 ? client : absent).ask({{.name = "a", .value = std::to_string(index)}});
    if (index % 500 == 499) world.run_for(20ms);
  }
  world.kill(absent);
  world.run_for(1100ms);
  const auto list = [&](const wire::List& query) {
    return std::get<wire::Listing>(client.await(client.group().query(query)).replies.at(0)).locks.at(0);
  };

  wire::LockRow row = list({.prefix = "a", .exact = GENERATE(false, true)});
  REQUIRE(row.claims.at(0).token == client.token(held));
  row.claims.erase(row.claims.begin());
  client.release(held);
  std::size_t seen = 0;
  for (;; row = list({.prefix = "a", .exact = true, .cursor = row.more})) {
    CHECK(row.claims.size() <= 2000);
    for (const wire::ClaimRow& wait : row.claims) REQUIRE(wait.value == std::to_string(seen++));
    if (row.more == 0) break;
  }
  CHECK(seen == waits);
}

TEST_CASE("a deadlock among many queues that play no part in it has one victim") {
  World world;
  FakeClient& holders = world.add_client();
  FakeClient& waiters = world.add_client();
  constexpr std::size_t names = 1000;
  const auto own = [](std::size_t name, std::size_t owner) {
    return client::ClaimSpec{{std::to_string(name)}, std::to_string(owner)};
  };
  for (std::size_t index = 0; index < names; ++index) holders.ask(own(index, index));
  world.run_for(50ms);
  for (std::size_t index = 0; index < names; ++index) waiters.ask(own(index, index));
  holders.ask(own(700, 300));
  world.run_for(1s);
  CHECK(world.broker.report().waits == names + 1);

  CHECK(holders.error_of(holders.ask(own(300, 700))) == ErrorCode::deadlock);
  world.run_for(1s);
  CHECK(world.broker.report().waits == names + 1);
}

}  // namespace baton::test
