#include <atomic>
#include <thread>

#include "tests/contract/deployment.h"

namespace baton::test {
namespace {

const AcquireOptions one_of_two = {.limit = 2};

TEST_CASE("a semaphore hands out its permits in order, and no more than its limit") {
  Deployment site(each_group_or_crash());
  Client& client = site.client();
  Lock first = client.acquire("pool", one_of_two);
  Lock second = client.acquire("pool", one_of_two);
  CHECK(second.token() > first.token());
  Pending third = site.enqueue("pool", one_of_two);
  Pending fourth = site.enqueue("pool", one_of_two);
  site.crash_if_planned();
  CHECK_FALSE(site.admits("pool", one_of_two));

  second.release();
  const Lock taken = third.take();
  CHECK(site.group().inspect("pool").waiters.size() == 1);
  first.release();
  CHECK(fourth.take().token() > taken.token());
}

TEST_CASE("contenders never have more permits than the limit", "[client]") {
  Deployment site(each_group());
  Client& client = site.client();
  std::atomic<int> inside = 0;
  std::atomic<int> excesses = 0;
  in_parallel(6, [&](int) {
    for (int round = 0; round < volume(100); ++round) {
      const Lock permit = client.acquire("pool", {.limit = 2, .timeout = patience});
      if (++inside > 2) ++excesses;
      std::this_thread::yield();
      --inside;
    }
  });
  CHECK(excesses == 0);
}

TEST_CASE("a holder's crash gives its permit back") {
  Deployment site(each_group());
  const Lock kept = site.client().acquire("pool", one_of_two);
  Worker holder = site.worker();
  const std::uint64_t token = std::stoull(holder.ask("permit pool 2"));
  Pending wait = site.enqueue("pool", one_of_two);

  holder.kill();
  const Lock taken = wait.take();
  CHECK(taken.token() > token);
  CHECK(kept.held());
  CHECK_FALSE(site.admits("pool", one_of_two));
}

TEST_CASE("a permit comes back when its holder and the broker both crash") {
  Deployment site(each_crash());
  const Lock kept = site.client().acquire("pool", one_of_two);
  Worker holder = site.worker();
  const std::uint64_t token = std::stoull(holder.ask("permit pool 2"));
  holder.kill();
  site.crash();

  const Lock taken = site.client().acquire("pool", {.limit = 2, .timeout = patience});
  CHECK(taken.token() > token);
  CHECK(kept.held());
  CHECK_FALSE(site.admits("pool", one_of_two));
}

TEST_CASE("another limit is refused while a semaphore is in use, and the error names both") {
  Deployment site(each_group_or_crash());
  Client& client = site.client();
  Lock permit = client.acquire("pool", one_of_two);
  site.crash_if_planned();
  REQUIRE(client.check("pool", permit.token()));

  Client& rival = site.client();
  const Error error = error_of([&] { (void)rival.acquire("pool", {.limit = 5}); });
  CHECK(error.code() == ErrorCode::invalid_argument);
  CHECK_THAT(error.what(), Contains("limit 2") && Contains("limit 5"));
  CHECK(code_of([&] { (void)rival.try_acquire("pool"); }) == ErrorCode::invalid_argument);

  permit.release();
  CHECK(rival.acquire("pool", {.limit = 5}).held());
}

}  // namespace
}  // namespace baton::test
