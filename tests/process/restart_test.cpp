#include <csignal>
#include <deque>

#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

TEST_CASE("holders and the order of waiters survive a restart", "[client]") {
  const bool killed = GENERATE(true, false);
  CAPTURE(killed);
  Broker broker;
  Client holder = broker.client({.session_timeout = long_lease});
  Lock lock = holder.acquire("a");
  std::deque<Client> clients;
  std::deque<Pending> waits;
  for (std::size_t place = 0; place < 4; ++place) {
    waits.emplace_back(clients.emplace_back(broker.client({.session_timeout = long_lease})), "a");
    broker.await_waiters("a", place + 1);
    // A wait that has only just arrived is placed by its age, which is not exact.
    REQUIRE(eventually([&] { return broker.inspect("a").waiters.back().waited > 100ms; }));
  }
  const std::uint64_t epoch = broker.status().epoch;

  if (killed) {
    broker.kill();
  } else {
    REQUIRE(broker.stop() == 0);
  }
  broker.start();
  CHECK(broker.status().epoch > epoch);
  CHECK(holder.check("a", lock.token()));
  CHECK(lock.held());
  for (Pending& wait : waits) {
    const std::uint64_t earlier_token = lock.token();
    lock.release();
    lock = wait.take();
    CHECK(lock.token() > earlier_token);
  }
}

TEST_CASE("tokens rise across restarts with nothing held") {
  Broker broker;
  Client client = broker.client();
  std::uint64_t last_token = 0;
  for (int run = 0; run < 3; ++run) {
    Lock lock = client.acquire("a");
    lock.release();
    const std::uint64_t token = lock.token();
    CHECK(token > last_token);
    CHECK(token < std::uint64_t{1} << 53);
    last_token = token;
    broker.restart();
  }
}

TEST_CASE("detached holds and their releases survive kill -9") {
  Broker broker;
  Client client = broker.client();
  const DetachedHold kept = client.acquire_detached("kept", {.ttl = long_lease});
  client.renew_detached(kept.handle, 1h);
  client.release_detached(client.acquire_detached("released", {.ttl = 1h}).handle);

  broker.restart();
  CHECK(client.check("kept", kept.token));
  CHECK(client.inspect("kept").holders.at(0).ttl_left.value() > 59min);
  CHECK(client.try_acquire("released").has_value());
  client.release_detached(kept.handle);
  CHECK(client.try_acquire("kept").has_value());
}

TEST_CASE("a restarted broker grants nothing that an absent holder may have", "[client]") {
  Broker broker;
  Proxy link(broker.port());
  Client absent({.brokers = {link.address()}, .session_timeout = long_lease});
  Lock lock = absent.acquire("a");
  link.close();

  broker.restart();
  Client rival = broker.client();
  rival.connect();
  Pending waiting(rival, "a");
  CHECK(throughout(300ms, [&] { return !waiting.done(); }));
  link.restore();
  CHECK(rival.check("a", lock.token()));
  CHECK_FALSE(waiting.done());
  lock.release();
  CHECK(waiting.take().token() > lock.token());
}

TEST_CASE("a holder that dies with the broker gets one full timeout") {
  Broker broker;
  Worker worker(broker.address(), {.session_timeout = short_lease});
  const std::uint64_t token = worker.acquire("a");
  broker.kill();
  worker.kill();

  const Stopwatch watch;
  broker.start();
  CHECK(broker.client().acquire("a", {.timeout = patience}).token() > token);
  CHECK(watch.elapsed() >= short_lease);
}

TEST_CASE("a lock dropped while the broker is down is free after it", "[client]") {
  Broker broker;
  Client client = broker.client({.session_timeout = long_lease});
  Lock lock = client.acquire("a");
  broker.kill();
  lock = {};
  broker.start();
  CHECK(broker.client().acquire("a", {.timeout = patience}).held());
}

TEST_CASE("a TTL runs on through a restart", "[client]") {
  Broker broker;
  Client client = broker.client();
  const Stopwatch watch;
  const Lock lock = client.acquire("a", {.ttl = short_lease});
  broker.restart();
  const Lock next = broker.client().acquire("a", {.timeout = patience});
  CHECK(watch.elapsed() >= short_lease * 9 / 10);
  CHECK_FALSE(lock.held());
}

TEST_CASE("an accepted wait outlasts an outage longer than its session", "[client]") {
  Broker broker;
  Client client = broker.client({.session_timeout = short_lease, .connect_timeout = short_lease});
  const Lock lock = client.acquire("a");
  Pending waiting(client, "a");
  broker.await_waiters("a", 1);
  // The broker confirms a wait only once it has lasted a moment.
  REQUIRE(eventually([&] { return client.inspect("a").waiters.at(0).waited > 100ms; }));

  broker.kill();
  CHECK(throughout(short_lease * 3 / 2, [&] { return !waiting.done(); }));
  CHECK_FALSE(lock.held());
  broker.start();
  CHECK(waiting.take().token() > lock.token());
}

TEST_CASE("a counter stays exact while the broker is killed again and again") {
  Broker broker;
  const TempDir folder;
  write_file(folder / "counter", "0");
  std::deque<Worker> workers;
  for (int started = 0; started < 3; ++started) workers.emplace_back(broker.address());

  for (int round = 0; round < 3; ++round) {
    for (Worker& worker : workers) worker.tell("count counter " + (folder / "counter").string() + " 200");
    REQUIRE(eventually([&] { return std::stoi("0" + read_file(folder / "counter")) > round * 600; }));
    broker.restart();
    for (Worker& worker : workers) REQUIRE(worker.answer() == "counted");
  }
  CHECK(read_file(folder / "counter") == "1800");
}

TEST_CASE("a holder finds out that its broker was replaced by an empty one", "[client]") {
  Broker broker;
  Client client = broker.client({.session_timeout = long_lease});
  const Lock lock = client.acquire("a");
  broker.kill();
  std::filesystem::remove_all(broker.data());
  broker.start();

  CHECK(eventually([&] { return !lock.held(); }));
  CHECK(client.acquire("a", {.timeout = patience}).token() > lock.token());
}

TEST_CASE("SIGTERM and SIGINT stop a busy broker cleanly") {
  const int signal = GENERATE(SIGTERM, SIGINT);
  Broker broker;
  Worker holder(broker.address());
  Worker waiter(broker.address());
  holder.acquire("a");
  waiter.tell("acquire a");
  broker.await_waiters("a", 1);

  broker.process().signal(signal);
  CHECK(broker.process().wait() == 0);
  CHECK(broker.process().out().empty());
}

}  // namespace
}  // namespace baton::test
