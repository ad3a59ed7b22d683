#include <atomic>
#include <thread>

#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

TEST_CASE("thousands of async acquires are in flight on one connection", "[client]") {
  Broker broker;
  constexpr int names = 50;
  constexpr int rounds = 40;
  std::array<std::vector<int>, names> order;  // Needs no mutex, since callbacks run one at a time.
  std::atomic<int> calls = 0;
  Client client = broker.client();
  std::vector<Lock> gates(names);
  for (int name = 0; name < names; ++name) gates[name] = client.acquire(std::to_string(name));

  std::vector<int> arrivals;
  for (int round = 0; round < rounds; ++round) {
    arrivals.push_back(round);
    for (int name = 0; name < names; ++name) {
      client.acquire_async(std::to_string(name), {}, [&, name, round](const AcquireResult& result) {
        if (result) order.at(name).push_back(round);
        ++calls;
      });
    }
  }
  REQUIRE(eventually([&] { return broker.status().waits == names * rounds; }));
  gates.clear();

  REQUIRE(eventually([&] { return calls == names * rounds; }));
  for (const std::vector<int>& grants : order) CHECK(grants == arrivals);
}

TEST_CASE("an async acquire reports its failure to the callback", "[client]") {
  Broker broker;
  Client client = broker.client();
  const Lock lock = client.acquire("a");
  std::stop_source cancel;
  Pending cancelled(client, "a", {.cancel = cancel.get_token()});
  cancel.request_stop();

  CHECK(cancelled.code() == ErrorCode::cancelled);
  CHECK(Pending(client, "a", {.timeout = 20ms}).code() == ErrorCode::timeout);
  CHECK(Pending(client, "a", {.timeout = 0s}).code() == ErrorCode::busy);
  CHECK(Pending(client, "").code() == ErrorCode::invalid_argument);
}

TEST_CASE("a callback may make blocking calls on its client", "[client]") {
  Broker broker;
  std::atomic<bool> nested = false;
  Client client = broker.client();
  client.acquire_async("outer", {}, [&](AcquireResult result) {
    result.take().release();
    nested = client.acquire("inner").held();
  });
  CHECK(eventually([&] { return nested.load(); }));
}

TEST_CASE("heartbeats go on while a callback and a caller are blocked", "[client]") {
  Broker broker;
  std::atomic<bool> blocked = false;
  Client client = broker.client({.session_timeout = short_lease});
  Client rival = broker.client();
  const Lock busy = rival.acquire("busy");
  const Lock lock = client.acquire("a");
  const std::jthread caller([&](const std::stop_token& stop) {
    (void)code_of([&] { (void)client.acquire("busy", {.cancel = stop}); });
  });
  client.acquire_async("b", {}, [&blocked, stop = caller.get_stop_token()](const AcquireResult&) {
    blocked = true;
    await("the end of the test", [&] { return stop.stop_requested(); });
  });
  REQUIRE(eventually([&] { return blocked.load(); }));

  CHECK(throughout(short_lease * 3 / 2, [&] { return lock.held(); }));
  CHECK(rival.check("a", lock.token()));
}

TEST_CASE("a blocked callback does not delay the news of a loss", "[client]") {
  Broker broker;
  std::atomic<bool> heard = false;
  Client client = broker.client();
  const Lock lock = client.acquire("a", {.ttl = 300ms});
  client.acquire_async("b", {}, [&heard, lost = lock.lost()](const AcquireResult&) {
    heard = eventually([&] { return lost.stop_requested(); });
  });
  CHECK(eventually([&] { return heard.load(); }));
}

}  // namespace
}  // namespace baton::test
