// One client's appetite, or its silence, costs the others nothing.
#include <sys/socket.h>

#include <deque>

#include "tests/support/bare_connection.h"
#include "tests/support/fixtures.h"
#include "tests/support/keys.h"

namespace baton::test {
namespace {

TEST_CASE("a connection whose message never ends is closed, and others are served") {
  const Broker broker;
  Client polite = broker.client();
  const Lock lock = polite.acquire("job");
  const Fd endless = open_bare_connection(broker.port());
  std::string parts;
  while (parts.size() < 500'000) parts.append("\1\xff").append(255, 'x');  // Each says that more follow.
  CHECK(eventually([&] { return send(endless.get(), parts.data(), parts.size(), MSG_NOSIGNAL) < 0; }));
  CHECK(eventually([&] { return broker.log().find("without ending a message") != std::string::npos; }));
  CHECK(polite.acquire("next").held());
  CHECK(lock.held());
}

TEST_CASE("a key is held to its own limits, over all its sessions") {
  const Keys keys;
  KeyedDaemon broker(keys, "broker",
                     keys.entry("greedy", "user") +
                         "max_sessions = 2\nmax_holds_and_waits = 3\nmax_watches = 1\n" +
                         keys.entry("polite", "user"));
  broker.start();
  const auto client = [&](const std::string& key) { return keys.client(key, {broker.address()}); };
  Client first = client("greedy");
  std::optional<Client> second = client("greedy");
  const Lock kept = first.acquire("a");
  Lock spare = second->acquire("b");
  const auto detached = first.acquire_detached("c", {.ttl = 1h});
  Watch watch = first.watch("a");
  REQUIRE(watch.next({.timeout = patience}));

  CHECK_THROWS_WITH(client("greedy").acquire("d"), Contains("max_sessions"));
  CHECK_THROWS_WITH(second->acquire("d"), Contains("max_holds_and_waits"));
  CHECK_THROWS_WITH(second->watch("a").next({.timeout = patience}), Contains("max_watches"));
  CHECK(client("polite").acquire("d").held());

  spare.release();
  first.release_detached(detached.handle);
  second.reset();
  CHECK(eventually([&] {
    return code_of([&] { (void)client("greedy").acquire_all({"d", "e"}); }) == no_error;
  }));
}

TEST_CASE("a key with no limit of its own leaves room for the other keys") {
  const Keys keys;
  KeyedDaemon broker(
      keys, "broker",
      "max_holds_and_waits = 10\n" + keys.entry("greedy", "user") + keys.entry("polite", "user"));
  broker.start();
  Client greedy = keys.client("greedy", {broker.address()});
  std::vector<Lock> locks;
  while (locks.size() < 9) locks.push_back(greedy.acquire(std::to_string(locks.size())));
  CHECK(code_of([&] { (void)greedy.acquire("last"); }) == ErrorCode::limit_exceeded);
  CHECK(keys.client("polite", {broker.address()}).acquire("last").held());
}

TEST_CASE("many watchers of a busy name skip states, and each ends at the latest") {
  const Broker broker;
  Client watcher = broker.client();
  std::deque<Watch> watches;
  while (watches.size() < 200)
    REQUIRE(watches.emplace_back(watcher.watch("busy")).next({.timeout = patience}));
  Client worker = broker.client();
  constexpr int changes = 1000;
  for (int count = 0; count < changes / 2; ++count) worker.acquire("busy").release();
  const Lock last = worker.acquire("busy");
  for (Watch& watch : watches) {
    int states = 0;
    for (std::vector<HolderInfo> holders; holders.empty() || holders[0].token != last.token(); ++states)
      holders = watch.next({.timeout = patience}).value();
    CHECK(states < changes);
  }
}

TEST_CASE("a request whose write fails is refused at once, with the cause") {
  Faults faults;
  const Broker broker({.env = faults.env()});
  Client client = broker.client({.connect_timeout = 1h});
  const auto detached = client.acquire_detached("kept", {.ttl = 1h});
  faults.fill_disk();
  const bool renews = GENERATE(true, false);
  CHECK(code_of([&] {
          renews ? (void)client.renew_detached(detached.handle)
                 : (void)client.acquire_detached("new", {.ttl = 1h});
        }) == ErrorCode::storage);
  faults.mend_disk();
  CHECK(client.acquire("new", {.timeout = patience}).held());
}

TEST_CASE("an intact store opens after a stop on a full disk, and after sqlite3 has read a crashed one") {
  Faults faults;
  Broker broker({.env = faults.env()});
  const std::uint64_t token = broker.client().acquire_detached("kept", {.ttl = 1h}).token;
  if (GENERATE(true, false)) {
    faults.fill_disk();
    broker.stop();
    faults.mend_disk();
  } else {
    broker.kill();
    REQUIRE(run({"/usr/bin/python3", "-c",
                 "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('select * from "
                 "store').fetchall(); db.close()",
                 broker.data() / "baton.db"})
                .code == 0);
    REQUIRE_FALSE(exists(broker.data() / "baton.db-wal"));
  }
  broker.start();
  CHECK(broker.inspect("kept").holders.at(0).token == token);
}

}  // namespace
}  // namespace baton::test
