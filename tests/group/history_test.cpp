// The history of a pair, and what keys may see and do.
#include "tests/group/scene.h"
#include "tests/support/catch.h"

namespace baton::test {

using namespace std::chrono_literals;
using Catch::Contains;

TEST_CASE("the history is merged across a failover, and says whose part is missing") {
  Group group({.keyed = true});
  Client admin = patient_client(group);
  Client worker = group.client({.session_timeout = 30s, .connect_timeout = 30s, .label = "worker"});
  Lock first = admin.acquire("job");
  std::optional<Lock> second;
  std::jthread waiter([&] { second = worker.acquire("job"); });
  await("a long wait", [&] {
    const LockInfo lock = group.inspect("job");
    return !lock.waiters.empty() && lock.waiters.front().waited >= 100ms;
  });
  first.release();
  waiter.join();
  admin.pause("deploy/", "before");
  REQUIRE(admin.history().holds.size() == 1);

  Member& old = group.primary();
  old.kill();
  admin.resume("deploy/");
  second->release();
  const History half = admin.history();
  REQUIRE(half.holds.size() == 1);
  CHECK_FALSE(half.holds[0].waited);
  CHECK_THAT(half.notes.at(0), Contains(old.address() + " is missing"));

  old.start();
  group.await_in_sync();
  const History whole = group.client().history();
  REQUIRE(whole.holds.size() == 2);
  CHECK(whole.holds[1].label == "worker");
  CHECK(whole.holds[1].waited >= 100ms);
  CHECK(whole.notes.empty());
  std::vector<std::string> actions;
  actions.reserve(whole.actions.size());
  for (const PastAction& action : whole.actions)
    actions.push_back(action.action + (action.key.empty() ? "" : " by a key"));
  CHECK(actions == std::vector<std::string>{"pause by a key", "failover", "resume by a key"});
  CHECK_THAT(Client(group.with_keys({.brokers = {old.address()}})).history().notes.at(0),
             Contains("the group has 2 members"));
}

TEST_CASE("a key sees the history and the pauses of its own names, and only an admin's acts") {
  const Keys keys;
  KeyedDaemon broker(
      keys, "broker",
      keys.entry("root", "admin") + keys.entry("lead", "admin", "a/") + keys.entry("ann", "user", "a/"));
  broker.start();
  Client root = keys.client("root", {broker.address()});
  Client lead = keys.client("lead", {broker.address()});
  Client ann = keys.client("ann", {broker.address()});
  const Lock other = root.acquire("b/secret");
  root.acquire("b/past").release();
  ann.acquire("a/job").release();

  CHECK_THROWS_WITH(ann.revoke("a/job"), Contains("needs the role admin"));
  CHECK_THROWS_WITH(ann.pause("a/"), Contains("needs the role admin"));
  CHECK_THROWS_WITH(lead.revoke("b/secret"), Contains("other prefixes"));
  CHECK_THROWS_WITH(lead.pause("a"), Contains("other prefixes"));
  lead.pause("a/x");
  root.pause("b/");
  root.pause("");
  root.revoke("b/secret");
  CHECK_THROWS_WITH(lead.resume(""), Contains("other prefixes"));

  CHECK(ann.pauses().size() == 2);
  const History seen = ann.history();
  REQUIRE(seen.holds.size() == 1);
  CHECK(seen.holds[0].key == "ann");
  REQUIRE(seen.actions.size() == 2);
  CHECK(seen.actions[0].key == "lead");
  CHECK(seen.actions[1].key == "root");
  CHECK(root.history().actions.size() == 4);
}

}  // namespace baton::test
