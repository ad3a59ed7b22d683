#include "tests/contract/deployment.h"

namespace baton::test {
namespace {

using Slots = std::vector<std::string>;

TEST_CASE("a pool's items, its size and its waiters' priorities last through a crash") {
  Deployment site(each_crash());
  Client& client = site.client();
  client.define("gpus", {.items = {"a", "b", "c"}, .max_waiters = 2});
  Lock two = client.acquire("gpus", {.permits = 2});
  const Lock one = client.acquire("gpus", {.limit = 1});
  Pending batch = site.enqueue("gpus", {.permits = 2});
  Pending hotfix = site.enqueue("gpus", {.permits = 2, .priority = 10});

  site.crash();
  CHECK(two.slots() == Slots{"a", "b"});
  CHECK(one.slots() == Slots{"c"});
  // A wait from before its client is back would be listed, and a listed wait passes the bound.
  (void)client.acquire("back");
  CHECK(code_of([&] { (void)client.acquire("gpus", {.permits = 1}); }) == ErrorCode::busy);
  two.release();
  const Lock urgent = hotfix.take();
  CHECK(urgent.slots() == Slots{"a", "b"});
  CHECK_FALSE(batch.done());

  client.define("gpus", {.items = {"a", "b", "c", "d", "e"}});
  CHECK(batch.take().slots() == Slots{"d", "e"});
  CHECK(client.definitions().at(0).definition.items.size() == 5);
  CHECK(client.undefine("gpus"));
  CHECK(client.definitions().empty());
}

TEST_CASE("a success, a rate's grants, an adoption and the newest wait last through a crash") {
  Deployment site(each_crash());
  Client& client = site.client();
  int runs = 0;
  const auto run_once = [&] { return client.once("cron", {.once = "monday"}, [&runs](Lock&) { ++runs; }); };
  CHECK_THROWS_AS(client.once("cron", {.once = "monday"}, [](Lock&) { throw std::range_error("failed"); }),
                  std::range_error);
  CHECK(run_once());
  const AcquireOptions hourly{.timeout = 0s, .rate = Rate{1, 1h}};
  client.throttle("api", hourly);
  const DetachedHold queued = site.client().acquire_detached("job", {.ttl = long_lease});
  Lock adopted = client.adopt(queued.handle);
  Lock deploying = client.acquire("deploy", {.supersede = true});
  Pending older = site.enqueue("deploy", {.supersede = true});

  site.crash();
  CHECK_FALSE(run_once());
  CHECK(runs == 1);
  CHECK(code_of([&] { client.throttle("api", hourly); }) == ErrorCode::busy);
  CHECK(adopted.name() == "job");
  CHECK(code_of([&] { client.release_detached(queued.handle); }) == ErrorCode::lost);
  const DetachedHold again = adopted.detach(long_lease);
  CHECK_FALSE(adopted.held());
  CHECK_FALSE(adopted.lost().stop_requested());
  CHECK(client.adopt(again.handle).token() == queued.token);

  Pending newest(site.client(), "deploy", {.preempt = true});
  CHECK(older.code() == ErrorCode::superseded);
  CHECK(eventually([&] { return deploying.preempted(); }));
  CHECK_FALSE(newest.done());
  CHECK(code_of([&] { deploying.release(); }) == ErrorCode::lost);
  CHECK(newest.take().held());
}

TEST_CASE("what a job's hold cannot do is refused, and leaves it held", "[client]") {
  Deployment site(Shape{});
  Client& client = site.client();
  Lock once = client.acquire("cron", {.once_per = 1h});
  Lock plain = client.acquire("plain");
  Lock newest = client.acquire("deploy", {.supersede = true});
  const std::vector<std::function<void()>> mistakes = {
      [&] { once.downgrade(); },
      [&] { once.wait("ready"); },
      [&] { (void)once.detach(long_lease); },
      [&] { newest.wait("ready"); },
      [&] { plain.mark_done(); },
      [&] { (void)client.acquire("plain", {.once = "key"}); },
      [&] { (void)client.acquire("free", {.permits = 1}); },
      [&] { (void)client.acquire("free", {.once = ""}); },
      [&] {
        (void)client.acquire_all({"a", "b"}, {.once = "key"});
      },
      [&] { (void)client.acquire_detached("free", {.ttl = 1s, .once = "key"}); },
      [&] { client.throttle("free"); },
      [&] { client.define("free", {}); },
  };
  for (std::size_t index = 0; index < mistakes.size(); ++index) {
    CAPTURE(index);
    CHECK(code_of(mistakes[index]) == ErrorCode::invalid_argument);
  }
  CHECK((once.held() && plain.held() && newest.held()));

  client.define("left", {.items = {"l"}});
  client.define("right", {.items = {"r"}});
  const std::vector<Lock> both = client.acquire_all({"right", "left"}, {.permits = 1});
  CHECK(both[0].slots() == Slots{"r"});
  CHECK(both[1].slots() == Slots{"l"});
}

}  // namespace
}  // namespace baton::test
