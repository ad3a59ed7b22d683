#include <atomic>
#include <thread>

#include "tests/contract/deployment.h"

namespace baton::test {
namespace {

TEST_CASE("acquire_all that fails holds none of its names") {
  Deployment site(each_group());
  const Lock obstacle = site.client().acquire("b");
  Client& client = site.client();
  client.connect();
  CHECK(code_of([&] { (void)client.acquire_all({"a", "b", "c"}, {.timeout = 0s}); }) == ErrorCode::busy);
  CHECK(code_of([&] {
          (void)client.acquire_all({"a", "b", "c"}, {.timeout = 200ms});
        }) == ErrorCode::timeout);
  CHECK(code_of([&] { (void)client.acquire_all({"a", ""}); }) == ErrorCode::invalid_argument);
  CHECK(code_of([&] { (void)client.acquire_all({}); }) == ErrorCode::invalid_argument);
  site.await_waiters("b", 0);
  CHECK(site.admits("a"));
  CHECK(site.admits("c"));
}

TEST_CASE("acquire_all holds nothing while it waits, and is not overtaken") {
  Deployment site(each_group_or_crash());
  Lock obstacle = site.client().acquire("b");
  Client& client = site.client();
  auto call = in_background([&] { return client.acquire_all({"b", "a"}, {.timeout = patience}); });
  site.await_waiters("a", 1);
  Pending latecomer = site.enqueue("a");
  site.crash_if_planned();
  CHECK(site.group().inspect("a").holders.empty());

  obstacle.release();
  std::vector<Lock> locks = call.get();
  REQUIRE(locks.size() == 2);
  CHECK(locks[0].name() == "b");
  CHECK(locks[1].name() == "a");
  CHECK(locks[0].token() > obstacle.token());
  CHECK_FALSE(latecomer.done());
  locks[1].release();
  CHECK(latecomer.take().token() > locks[1].token());
  CHECK(client.check("b", locks[0].token()));
}

TEST_CASE("names that were taken together outlive a crash, and one that was released stays free") {
  Deployment site(each_crash());
  Client& client = site.client();
  std::vector<Lock> locks = client.acquire_all({"a", "b", "c"});
  locks[0].release();
  site.crash();
  CHECK(site.client().acquire("a", {.timeout = patience}).token() > locks[0].token());
  CHECK_FALSE(site.admits("b"));
  CHECK(client.check("c", locks[2].token()));
}

TEST_CASE("acquire_all in opposite orders neither deadlocks nor overlaps", "[client]") {
  Deployment site(each_group());
  const std::vector<std::vector<std::string>> orders = {{"a", "b"}, {"b", "a"}, {"c", "b", "a"}, {"b", "c"}};
  std::atomic<int> counter = 0;
  in_parallel(4, [&](int index) {
    Client client = site.group().client({.session_timeout = long_lease, .connect_timeout = patience});
    for (int round = 0; round < volume(100); ++round) {
      const auto locks = client.acquire_all(orders[static_cast<std::size_t>(index)], {.timeout = patience});
      const int seen = counter;
      std::this_thread::yield();
      counter = seen + 1;
    }
  });
  CHECK(counter == 4 * volume(100));
}

TEST_CASE("acquire_all re-enters a name that is already held, or repeated") {
  Deployment site(each_group());
  Client& client = site.client();
  const Lock earlier = client.acquire("a");
  std::vector<Lock> locks = client.acquire_all({"b", "a", "b", "c"}, {.timeout = patience});
  REQUIRE(locks.size() == 4);
  CHECK(locks[1].token() == earlier.token());
  CHECK(locks[2].token() == locks[0].token());
  CHECK(locks[3].name() == "c");

  locks[0].release();
  locks[1].release();
  CHECK_FALSE(site.admits("a"));
  CHECK_FALSE(site.admits("b"));
  locks[2].release();
  CHECK(site.admits("b"));
  CHECK(code_of([&] { (void)client.acquire_all({"p", "p"}, {.limit = 2}); }) == ErrorCode::invalid_argument);
}

}  // namespace
}  // namespace baton::test
