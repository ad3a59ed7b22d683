// Conversions, several names, conditions, watches and deadlocks, where frames are lost or epochs change.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

client::Wish reading(const std::string& name) { return {{.name = name, .shared = true}}; }

// The values of the holders after each change, until there is none for a second.
std::vector<std::string> read_changes(FakeClient& client, Id watch) {
  std::vector<std::string> values;
  for (;;) {
    const auto& replies = client.await(client.group().watches().next(watch, 1s)).replies;
    if (replies.empty()) return values;
    const auto& holders = std::get<wire::Listing>(replies.front()).locks.front().claims;
    values.push_back(holders.empty() ? "none" : holders.front().value);
  }
}

}  // namespace

TEST_CASE(
    "an upgrade survives a failover whose mirror missed it, and one whose news was lost is made again") {
  const bool sync = GENERATE(true, false);
  World world({2, sync});
  FakeClient& client = world.add_client();
  FakeClient& reader = world.add_client();
  const Id held = client.hold(reading("a"));
  reader.release(reader.hold(reading("a")));
  world.run_for(10ms);
  int lost = 0;
  if (sync) client.on_receive = lose_first<wire::Done>(lost);
  world.standby().cut_from_peers = !sync;
  const Id upgrade = client.group().convert(held, false);
  world.run_for(10ms);
  world.crash(world.primary());
  const wire::Token token = client.await(upgrade).number;
  CHECK(token > client.token(held) + 1);
  const Id blocked = reader.ask(reading("a"));
  world.run_for(10s);
  CHECK(client.holds(held));
  CHECK_FALSE(reader.granted(blocked));
  CHECK(reader.await(reader.core().check("a", token)).number == 1);
}

TEST_CASE("a wait for several names keeps its one place through a restart, and a cancel gives all back") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& client = world.add_client();
  const Id held = holder.hold("b");
  const Id both = client.ask({.terms = {"a"}, .also = {"b"}});
  world.run_for(50ms);
  const Id behind = holder.ask("a");
  world.run_for(50ms);
  world.restart_broker();
  world.run_for(1s);
  CHECK_FALSE(holder.granted(behind));
  client.latency = 10ms;
  holder.release(held);
  world.run_for(5ms);
  client.core().cancel(both);
  CHECK_FALSE(holder.error_of(behind));
  CHECK_FALSE(holder.error_of(holder.ask({.terms = {"b"}, .timeout = 0s})));
}

TEST_CASE("a notify that goes to a sleeper who cannot use it is not lost") {
  const std::string fate = GENERATE("disconnected", "frozen", "timed out");
  World world;
  FakeClient& first = world.add_client();
  FakeClient& second = world.add_client();
  FakeClient& notifier = world.add_client();
  const Id unlucky = first.group().sleep(first.hold("a"), "ready", fate == "timed out" ? 1s : 1h);
  const Id sleeping = second.group().sleep(second.hold("a"), "ready", {});
  const Id held = notifier.hold("a");
  if (fate == "disconnected") world.kill(first);
  first.frozen = fate != "timed out";
  notifier.group().notify(held, "other", true);
  world.run_for(100ms);
  notifier.group().notify(held, "ready", false);
  world.run_for(1s);
  notifier.release(held);
  if (fate == "timed out") {
    CHECK(first.await(unlucky).gave_up);
    first.release(unlucky);
  }
  CHECK_FALSE(second.await(sleeping).gave_up);
}

TEST_CASE("notify_one wakes one sleeper, and a dead holder or a new epoch wakes all") {
  const bool restart = GENERATE(true, false);
  World world;
  FakeClient& client = world.add_client();
  FakeClient& notifier = world.add_client();
  std::array<Id, 3> sleepers{};
  for (Id& sleeper : sleepers) sleeper = client.group().sleep(client.hold("a"), "ready", {});
  const Id held = notifier.hold("a");
  notifier.group().notify(held, "ready", false);
  notifier.release(held);
  client.await(sleepers[0]);
  client.release(sleepers[0]);
  world.run_for(1min);
  CHECK_FALSE(client.granted(sleepers[1]));

  restart ? world.restart_broker() : (notifier.hold("a"), world.kill(notifier));
  for (const Id sleeper : {sleepers[1], sleepers[2]}) {
    CHECK_FALSE(client.error_of(sleeper));
    client.release(sleeper);
  }
}

TEST_CASE("a watch shows each change once and in order, through lost frames and a failover") {
  World world({2, GENERATE(true, false)});
  FakeClient& watcher = world.add_client();
  FakeClient& client = world.add_client();
  const Id watch = watcher.group().watches().add("leader");
  CHECK(read_changes(watcher, watch) == std::vector<std::string>{"none"});
  int lost = 0;
  watcher.on_receive = lose_first<wire::Holders>(lost);
  const Id first = client.hold({{.name = "leader", .ttl = 1h, .value = "one"}});
  const Id second = client.ask({{.name = "leader", .value = "two"}});
  client.await(client.core().renew(first, {}));
  world.run_for(1s);
  world.crash(world.primary());
  world.run_for(1s);
  client.release(first);
  client.await(second);
  client.release(second);
  CHECK(read_changes(watcher, watch) == std::vector<std::string>{"one", "two", "none"});
}

TEST_CASE("within a second, the youngest wait of a deadlock is told the whole cycle") {
  World world;
  std::vector<FakeClient*> clients;
  std::vector<Id> waits;
  for (const char* name : {"a", "b", "c"}) clients.emplace_back(&world.add_client())->hold({{name}, "owner"});
  for (const char* name : {"b", "c", "a"}) {
    waits.push_back(clients[waits.size()]->ask({{name}, "owner"}));
    world.run_for(1s);
  }
  CHECK(clients[0]->outcomes.size() + clients[1]->outcomes.size() == 2);
  const Error error = *clients[2]->outcomes.at(waits[2]).error;
  CHECK(error.code() == ErrorCode::deadlock);
  CHECK_THAT(error.what(), Catch::Matchers::Matches(".*for 'a'.*for 'b'.*for 'c'.*"));
}

TEST_CASE("a deadlock that grants close is found too") {
  World world;
  FakeClient& client = world.add_client();
  const Id p = client.hold("p");
  const Id q = client.hold("q");
  client.ask({{"p"}, "one"});
  client.ask({{"q"}, "two"});
  client.ask({{"q"}, "one"});
  const Id last = client.ask({{"p"}, "two"});
  world.run_for(2s);
  client.release(p);
  client.release(q);
  CHECK(client.error_of(last) == ErrorCode::deadlock);
}

TEST_CASE("owners that hand out permits and queue for more are in no deadlock") {
  World world;
  FakeClient& client = world.add_client();
  const auto permit = [](const char* owner) { return client::Wish{{.name = "pool", .limit = 2}, owner}; };
  client.hold(permit("one"));
  client.hold(permit("one"));
  client.ask(permit("two"));
  client.ask(permit("one"));
  world.run_for(2s);
  CHECK(client.outcomes.size() == 2);
}

TEST_CASE("a holder that finds its TTL over just before the broker does still wakes the sleepers") {
  World world;
  FakeClient& client = world.add_client();
  const Id sleeper = client.group().sleep(client.hold("a"), "ready", {});
  const Id held = client.hold({{"a", 1s}});
  world.run_until([&] { return !client.holds(held); });
  client.release(held);
  CHECK_FALSE(client.error_of(sleeper));
}

TEST_CASE("a cycle through a semaphore is a deadlock only if every permit is stuck") {
  const bool all_stuck = GENERATE(true, false);
  World world;
  FakeClient& client = world.add_client();
  const auto permit = [](const char* owner) { return client::Wish{{.name = "pool", .limit = 2}, owner}; };
  client.hold(permit("one"));
  client.hold(permit("two"));
  client.hold({{"a"}, "three"});
  client.ask({{"a"}, "one"});
  if (all_stuck) client.ask({{"a"}, "two"});
  const Id waiting = client.ask(permit("three"));
  world.run_for(2s);
  CHECK(client.outcomes.contains(waiting) == all_stuck);
}

}  // namespace baton::test
