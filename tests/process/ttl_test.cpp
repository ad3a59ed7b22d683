#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

TEST_CASE("a TTL starts at the grant however long the wait was", "[client]") {
  Broker broker;
  Client holder = broker.client();
  Client waiter = broker.client({.session_timeout = long_lease});
  const Lock first = holder.acquire("a", {.ttl = short_lease * 3 / 2});

  const Lock lock = waiter.acquire("a", {.timeout = patience, .ttl = short_lease});
  const auto remaining = lock.remaining();
  CHECK(remaining > short_lease / 2);
  CHECK(remaining < short_lease);
}

TEST_CASE("a hold renewed 100 times ends one TTL after the last", "[client]") {
  Broker broker;
  Client client = broker.client();
  Client rival = broker.client();
  Lock lock = client.acquire("a", {.ttl = long_lease});
  for (int renewals = 0; renewals < 99; ++renewals) lock.renew(short_lease);
  const Stopwatch watch;
  lock.renew();

  const Lock next = rival.acquire("a", {.timeout = patience});
  CHECK(watch.elapsed() >= short_lease);
  CHECK_FALSE(lock.held());
}

TEST_CASE("a renewal with a bad TTL is refused and harms nothing", "[client]") {
  Broker broker;
  Client client = broker.client();
  Lock lock = client.acquire("a", {.ttl = long_lease});
  const DetachedHold detached = client.acquire_detached("b", {.ttl = long_lease});

  for (const TimeSpan ttl : std::vector<TimeSpan>{0s, -1s, std::chrono::hours::max()}) {
    CAPTURE(ttl.get());
    CHECK(code_of([&] { lock.renew(ttl); }) == ErrorCode::invalid_argument);
    CHECK(code_of([&] { client.renew_detached(detached.handle, ttl); }) == ErrorCode::invalid_argument);
  }
  CHECK(lock.held());
  for (const char* name : {"a", "b"}) {
    const auto ttl_left = client.inspect(name).holders.at(0).ttl_left.value();
    CHECK(ttl_left > long_lease / 2);
    CHECK(ttl_left <= long_lease * 11 / 10);
  }
}

TEST_CASE("a minimum hold outlasts its release and its client", "[client]") {
  Broker broker;
  Client rival = broker.client();
  const Stopwatch watch;
  broker.client().acquire("cron", {.min_hold = 500ms}).release();

  const Lock next = rival.acquire("cron", {.timeout = patience});
  CHECK(watch.elapsed() >= 500ms);
}

TEST_CASE("a short job with a minimum hold runs once across hosts and a restart") {
  Broker broker;
  const auto runs = [&] {
    // A restart may wait out a session whose end was not yet stored.
    Client host = broker.client({.session_timeout = short_lease});
    return host.try_acquire("cron", {.min_hold = long_lease}).has_value();
  };
  CHECK(runs());
  CHECK_FALSE(runs());
  broker.restart();
  CHECK_FALSE(runs());
}

TEST_CASE("a minimum hold that has passed ends with the release", "[client]") {
  Broker broker;
  Client client = broker.client();
  Lock lock = client.acquire("a", {.min_hold = 20ms});
  REQUIRE(eventually([&] { return broker.inspect("a").holders.at(0).held > 50ms; }));
  CHECK(lock.held());
  lock.release();
  CHECK(client.try_acquire("a").has_value());
}

TEST_CASE("a detached hold is renewed and released by other clients", "[client]") {
  Broker broker;
  const DetachedHold hold = broker.client().acquire_detached("a", {.ttl = long_lease});
  Client client = broker.client();
  CHECK(client.check("a", hold.token));
  CHECK(client.inspect("a").holders.at(0).session == 0);
  Pending waiting(client, "a");
  broker.await_waiters("a", 1);

  broker.client().renew_detached(hold.handle, 1h);
  CHECK(client.inspect("a").holders.at(0).ttl_left.value() > 59min);
  broker.client().release_detached(hold.handle);
  CHECK(waiting.take().token() > hold.token);
}

TEST_CASE("an expired handle cannot touch the next holder", "[client]") {
  Broker broker;
  Client client = broker.client();
  const Stopwatch watch;
  const DetachedHold expired = client.acquire_detached("a", {.ttl = 200ms});
  const DetachedHold next = client.acquire_detached("a", {.timeout = patience, .ttl = long_lease});
  CHECK(watch.elapsed() >= 200ms);

  CHECK(code_of([&] { client.renew_detached(expired.handle); }) == ErrorCode::lost);
  CHECK(code_of([&] { client.release_detached(expired.handle); }) == ErrorCode::lost);
  CHECK_FALSE(client.check("a", expired.token));
  CHECK(client.check("a", next.token));
}

TEST_CASE("a handle with the wrong secret holds nothing", "[client]") {
  Broker broker;
  Client client = broker.client();
  const DetachedHold hold = client.acquire_detached("a", {.ttl = long_lease});
  std::string mistyped = hold.handle;
  mistyped.back() = mistyped.back() == '1' ? '2' : '1';

  CHECK(code_of([&] { client.release_detached(mistyped); }) == ErrorCode::lost);
  CHECK(client.check("a", hold.token));
}

TEST_CASE("wall clock jumps on either side change no duration and no token order") {
  const std::chrono::hours jump = GENERATE(1h, -1h);
  CAPTURE(jump);
  Faults broker_faults;
  Faults worker_faults;
  Broker broker({.env = broker_faults.env()});
  Worker worker(broker.address(), {.env = worker_faults.env()});
  Client rival = broker.client();
  const Stopwatch watch;
  const std::uint64_t token = worker.acquire("a " + std::to_string(short_lease.count()));

  broker_faults.shift_wall_clock(jump);
  worker_faults.shift_wall_clock(-jump);
  CHECK(worker.ask("held") == "yes");
  const Lock next = rival.acquire("a", {.timeout = patience});
  CHECK(watch.elapsed() >= short_lease);
  CHECK(worker.ask("held") == "no");
  CHECK(next.token() > token);

  const DetachedHold detached = rival.acquire_detached("b", {.ttl = long_lease});
  broker_faults.shift_wall_clock(2 * jump);
  broker.restart();
  CHECK(rival.acquire("c").token() > detached.token);
  const auto ttl_left = rival.inspect("b").holders.at(0).ttl_left.value();
  CHECK(ttl_left > long_lease / 2);
  CHECK(ttl_left <= long_lease * 11 / 10);
}

}  // namespace
}  // namespace baton::test
