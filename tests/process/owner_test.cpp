#include <atomic>
#include <thread>

#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

TEST_CASE("re-entry keeps the token and holds until the last release", "[client]") {
  Broker broker;
  Client client = broker.client();
  Client rival = broker.client();
  Lock outer = client.acquire("a");
  Pending waiting(rival, "a");
  broker.await_waiters("a", 1);
  Lock inner = client.acquire("a", {.timeout = patience});
  CHECK(inner.token() == outer.token());

  outer.release();
  outer.release();
  CHECK_FALSE(outer.held());
  CHECK(inner.held());
  CHECK(rival.check("a", inner.token()));
  inner.release();
  CHECK(waiting.take().token() > inner.token());
}

TEST_CASE("re-entry restarts the TTL", "[client]") {
  Broker broker;
  Client client = broker.client({.session_timeout = long_lease});
  Client rival = broker.client();
  const Lock outer = client.acquire("a", {.ttl = short_lease});
  REQUIRE(eventually([&] { return outer.remaining() < short_lease * 4 / 5; }));

  const Stopwatch watch;
  const Lock inner = client.acquire("a", {.ttl = short_lease});
  REQUIRE(inner.token() == outer.token());
  const Lock next = rival.acquire("a", {.timeout = patience});
  CHECK(watch.elapsed() >= short_lease);
  CHECK_FALSE(outer.held());
  CHECK_FALSE(inner.held());
}

TEST_CASE("a named owner re-enters from any thread of its own client", "[client]") {
  Broker broker;
  Client client = broker.client();
  const Lock lock = client.acquire("a", {.owner = "job"});
  std::optional<Lock> again;
  in_parallel(1, [&](int) { again = client.try_acquire("a", {.owner = "job"}); });

  REQUIRE(again.has_value());
  CHECK(again->token() == lock.token());
  CHECK(Pending(client, "a", {.owner = "job"}).take().token() == lock.token());
  CHECK_FALSE(client.try_acquire("a").has_value());
  CHECK_FALSE(client.try_acquire("a", {.owner = "other job"}).has_value());
  CHECK_FALSE(broker.client().try_acquire("a", {.owner = "job"}).has_value());
}

TEST_CASE("a hold that is not re-entrant neither re-enters nor is re-entered", "[client]") {
  Broker broker;
  Client client = broker.client();
  const AcquireOptions job = {.owner = GENERATE("", "job"), .reentrant = false};
  Lock first = client.acquire("a", job);
  const Lock ordinary = client.acquire("b", {.owner = job.owner});

  CHECK_FALSE(client.try_acquire("a", job).has_value());
  CHECK_FALSE(client.try_acquire("a", {.owner = job.owner}).has_value());
  CHECK_FALSE(client.try_acquire("b", job).has_value());
  CHECK(code_of([&] { (void)client.acquire_all({"c", "c"}, job); }) == ErrorCode::invalid_argument);

  // Long enough for the broker to have looked for a deadlock.
  const std::jthread other_job([&] {
    (void)eventually([&] {
      const std::vector<WaiterInfo> waiters = client.inspect("a").waiters;
      return !waiters.empty() && waiters.front().waited > 500ms;
    });
    first.release();
  });
  CHECK(client.acquire("a", job).token() > first.token());
}

TEST_CASE("acquire_all fails, and holds nothing new, if a re-entered name is lost meanwhile", "[client]") {
  Broker broker;
  Client client = broker.client();
  Client rival = broker.client();
  Lock busy = rival.acquire("b");
  const Lock outer = client.acquire("a", {.ttl = short_lease});
  const std::jthread releaser([&] {
    (void)eventually([&] { return !outer.held(); });
    busy.release();
  });
  CHECK(code_of([&] { (void)client.acquire_all({"a", "b"}); }) == ErrorCode::lost);
  CHECK(rival.acquire("b", {.timeout = patience}).held());
}

TEST_CASE("a new thread does not inherit the hold of one that has ended", "[client]") {
  Broker broker;
  Client client = broker.client();
  Lock lock;
  std::optional<Lock> intruder;
  // The second thread is likely to get the id of the first.
  in_parallel(1, [&](int) { lock = client.acquire("a"); });
  in_parallel(1, [&](int) { intruder = client.try_acquire("a"); });
  CHECK_FALSE(intruder.has_value());

  lock.release();
  CHECK(client.try_acquire("a").has_value());
}

TEST_CASE("eight threads that share a client and a name never overlap", "[client]") {
  Broker broker;
  Client client = broker.client();
  std::atomic<int> inside = 0;
  std::atomic<int> overlaps = 0;
  std::atomic<std::uint64_t> last_token = 0;
  std::atomic<int> rising_tokens = 0;
  in_parallel(8, [&](int) {
    for (int round = 0; round < 100; ++round) {
      const Lock lock = client.acquire("a", {.timeout = patience});
      if (++inside > 1) ++overlaps;
      if (last_token.exchange(lock.token()) < lock.token()) ++rising_tokens;
      std::this_thread::yield();
      --inside;
    }
  });
  CHECK(overlaps == 0);
  CHECK(rising_tokens == 800);
}

TEST_CASE("a Lock moves its hold and releases the one that it replaces", "[client]") {
  Broker broker;
  Client client = broker.client();
  Lock lock;
  CHECK_FALSE(lock.held());
  lock = client.acquire("a");
  lock = client.acquire("b");
  broker.await_holders("a", 0);

  const Lock moved = std::move(lock);
  lock = {};
  Client moved_client = std::move(client);
  CHECK(moved.name() == "b");
  CHECK(moved.held());
  CHECK(moved_client.check("b", moved.token()));
}

TEST_CASE("several threads may use and release one Lock at once", "[client]") {
  Broker broker;
  Client client = broker.client();
  Lock lock = client.acquire("a", {.ttl = long_lease});
  const std::stop_token lost = lock.lost();
  in_parallel(6, [&](int) {
    if (lock.held()) (void)code_of([&] { lock.renew(); });
    lock.release();
  });
  CHECK(lock.remaining() == 0s);
  CHECK(client.inspect("a").holders.empty());
  CHECK_FALSE(lost.stop_requested());
}

}  // namespace
}  // namespace baton::test
