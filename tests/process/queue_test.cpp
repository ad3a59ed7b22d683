#include <atomic>
#include <deque>
#include <thread>

#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

TEST_CASE("waiters are granted one at a time in arrival order", "[client]") {
  Broker broker;
  Client first = broker.client();
  Lock lock = first.acquire("a");
  std::deque<Client> clients;
  std::deque<Pending> waits;
  for (std::size_t place = 0; place < 6; ++place) {
    waits.emplace_back(clients.emplace_back(broker.client({.label = std::to_string(place)})), "a");
    broker.await_waiters("a", place + 1);
    CHECK(broker.inspect("a").waiters.back().label == std::to_string(place));
  }

  for (; !waits.empty(); waits.pop_front()) {
    for (const Pending& wait : waits) CHECK_FALSE(wait.done());
    const std::uint64_t earlier_token = lock.token();
    lock.release();
    lock = waits.front().take();
    CHECK(lock.token() > earlier_token);
    CHECK(broker.inspect("a").waiters.size() == waits.size() - 1);
  }
}

TEST_CASE("worker processes add to one counter file and lose no update") {
  Broker broker;
  const TempDir folder;
  write_file(folder / "counter", "0");
  Client client = broker.client();
  Lock starting_gate = client.acquire("counter");
  std::deque<Worker> workers;
  for (int started = 0; started < 4; ++started) {
    workers.emplace_back(broker.address()).tell("count counter " + (folder / "counter").string() + " 100");
  }
  broker.await_waiters("counter", 4);
  starting_gate.release();

  for (Worker& worker : workers) CHECK(worker.answer() == "counted");
  CHECK(read_file(folder / "counter") == "400");
}

TEST_CASE("a wait that times out leaves the queue", "[client]") {
  Broker broker;
  Client holder = broker.client();
  Client waiter = broker.client();
  Lock lock = holder.acquire("a");

  const Stopwatch watch;
  CHECK(code_of([&] { (void)waiter.acquire("a", {.timeout = 100ms}); }) == ErrorCode::timeout);
  CHECK(watch.elapsed() >= 100ms);
  CHECK(waiter.inspect("a").waiters.empty());
  lock.release();
  CHECK(holder.try_acquire("a").has_value());
}

TEST_CASE("a cancelled wait leaves the queue", "[client]") {
  Broker broker;
  Client holder = broker.client();
  Client waiter = broker.client();
  const Lock lock = holder.acquire("a");
  std::stop_source cancel;
  const std::jthread canceller([&] {
    broker.await_waiters("a", 1);
    cancel.request_stop();
  });

  CHECK(code_of([&] { (void)waiter.acquire("a", {.cancel = cancel.get_token()}); }) == ErrorCode::cancelled);
  CHECK(waiter.inspect("a").waiters.empty());
  CHECK(code_of([&] { (void)waiter.acquire("b", {.cancel = cancel.get_token()}); }) == ErrorCode::cancelled);
}

TEST_CASE("cancelling after the grant changes nothing", "[client]") {
  Broker broker;
  Client client = broker.client();
  std::stop_source cancel;
  const Lock lock = client.acquire("a", {.cancel = cancel.get_token()});
  cancel.request_stop();
  CHECK(client.check("a", lock.token()));
  CHECK(lock.held());
}

TEST_CASE("trying takes a free lock and never queues for a busy one", "[client]") {
  Broker broker;
  Client holder = broker.client();
  Client rival = broker.client();
  std::optional<Lock> lock = holder.try_acquire("a");
  REQUIRE(lock.has_value());

  CHECK_FALSE(rival.try_acquire("a", {.timeout = 1h}).has_value());
  CHECK(code_of([&] { (void)rival.acquire("a", {.timeout = 0s}); }) == ErrorCode::busy);
  CHECK(rival.inspect("a").waiters.empty());
  lock->release();
  CHECK(rival.acquire("a", {.timeout = 0s}).held());
}

TEST_CASE("a poller stays out of the queue and gives up at its timeout", "[client]") {
  Broker broker;
  Client holder = broker.client();
  Client poller = broker.client();
  Lock lock = holder.acquire("a");
  Pending patient(poller, "a", {.poll = 10ms});

  CHECK(code_of([&] { (void)poller.acquire("a", {.timeout = 50ms, .poll = 1h}); }) == ErrorCode::timeout);
  CHECK(throughout(50ms, [&] { return broker.inspect("a").waiters.empty(); }));
  lock.release();
  CHECK(patient.take().token() > lock.token());
}

TEST_CASE("jitter spreads pollers around their interval", "[client]") {
  Broker broker;
  Client holder = broker.client();
  Client poller = broker.client();
  poller.connect();
  std::vector<Lock> locks(30);
  for (std::size_t name = 0; name < locks.size(); ++name) locks[name] = holder.acquire(std::to_string(name));

  const Stopwatch watch;
  std::vector<Pending> polls;
  polls.reserve(locks.size());
  for (const Lock& lock : locks) {
    polls.emplace_back(poller, lock.name(), AcquireOptions{.poll = 600ms, .jitter = 0.5});
  }
  (void)poller.inspect("0");  // Answered after every first try.
  locks.clear();

  REQUIRE(eventually([&] { return std::ranges::any_of(polls, &Pending::done); }));
  const auto first = watch.elapsed();
  REQUIRE(eventually([&] { return std::ranges::all_of(polls, &Pending::done); }));
  CHECK(first >= 300ms);
  CHECK(watch.elapsed() - first > 100ms);
}

TEST_CASE("a grant that crosses a timeout or a cancel is passed on", "[client]") {
  const bool by_cancel = GENERATE(false, true);
  CAPTURE(by_cancel);
  Broker broker;
  Proxy link(broker.port());
  Client holder = broker.client();
  Client quitter({.brokers = {link.address()}, .session_timeout = long_lease});
  const std::uint64_t quitter_session = quitter.connect();
  Lock lock = holder.acquire("a");
  std::stop_source cancel;
  Pending abandoned(quitter, "a", {.timeout = by_cancel ? long_lease : 700ms, .cancel = cancel.get_token()});
  broker.await_waiters("a", 1);
  Pending next(holder, "a");
  broker.await_waiters("a", 2);

  link.blackhole_replies();
  lock.release();
  REQUIRE(broker.inspect("a").holders.at(0).session == quitter_session);
  if (by_cancel) cancel.request_stop();
  CHECK(abandoned.code() == (by_cancel ? ErrorCode::cancelled : ErrorCode::timeout));
  link.restore();
  CHECK(next.take().held());
}

TEST_CASE("a release that races with a timeout never strands the lock", "[client]") {
  Broker broker;
  Client holder = broker.client();
  Client waiter = broker.client({.session_timeout = long_lease});
  waiter.connect();
  for (int round = 0; round < 200; ++round) {
    Lock lock = holder.acquire("a", {.timeout = patience});
    const std::jthread releaser([&] {
      std::this_thread::sleep_for(round * 10us);  // Sweeps the release across the timeout.
      lock = {};
    });
    const ErrorCode code = code_of([&] { (void)waiter.acquire("a", {.timeout = 1ms}); });
    REQUIRE((code == no_error || code == ErrorCode::timeout));
  }
  CHECK(holder.acquire("a", {.timeout = patience}).held());
}

TEST_CASE("100000 releases that race with arrivals lose no wake-up") {
  Broker broker;
  constexpr int pairs = 10;
  std::array clients = {broker.client({.session_timeout = long_lease}),
                        broker.client({.session_timeout = long_lease})};
  std::atomic<int> grants = 0;
  in_parallel(2 * pairs, [&](int thread) {
    for (int round = 0; round < volume(100'000) / (2 * pairs); ++round) {
      if (clients.at(thread % 2).acquire(std::to_string(thread / 2), {.timeout = patience}).held()) ++grants;
    }
  });
  CHECK(grants == volume(100'000));
}

TEST_CASE("a dead waiter is passed over long before its session ends") {
  Broker broker;
  Client client = broker.client();
  Lock lock = client.acquire("a");
  Worker dead(broker.address(), {.session_timeout = long_lease});
  dead.tell("acquire a");
  broker.await_waiters("a", 1);
  Pending next(client, "a");
  broker.await_waiters("a", 2);

  dead.kill();
  REQUIRE(eventually([&] { return !broker.inspect("a").waiters.at(0).connected; }));
  lock.release();
  CHECK(next.take().held());
}

TEST_CASE("a waiter whose link breaks keeps its place", "[client]") {
  Broker broker;
  Proxy link(broker.port());
  Client client = broker.client();
  Client flaky({.brokers = {link.address()}});
  Lock lock = client.acquire("a");
  Pending first(flaky, "a");
  broker.await_waiters("a", 1);
  const Pending second(client, "a");
  broker.await_waiters("a", 2);

  link.close();
  REQUIRE(eventually([&] { return !broker.inspect("a").waiters.at(0).connected; }));
  link.restore();
  REQUIRE(eventually([&] { return broker.inspect("a").waiters.at(0).connected; }));
  lock.release();
  lock = first.take();
  CHECK_FALSE(second.done());
}

TEST_CASE("a waiter frozen past its session timeout never thinks that it holds") {
  Broker broker;
  Client client = broker.client();
  Lock lock = client.acquire("a");
  Worker frozen(broker.address(), {.session_timeout = short_lease});
  frozen.tell("acquire a");
  broker.await_waiters("a", 1);
  Pending next(client, "a");
  broker.await_waiters("a", 2);

  frozen.pause();
  SECTION("released after the timeout") { broker.await_waiters("a", 1); }
  SECTION("released before it, so that a stale grant lies in its socket") {}
  lock.release();
  lock = next.take();
  frozen.resume();
  broker.await_waiters("a", 1);
  CHECK_FALSE(frozen.has_answer());

  lock.release();
  CHECK(std::stoull(frozen.answer()) > lock.token());
}

}  // namespace
}  // namespace baton::test
