#include <atomic>

#include "tests/contract/deployment.h"

namespace baton::test {
namespace {

struct Waking {
  bool notified;
  bool held;
  bool has_new_token;
};

// A new client that is asleep on `condition` of "box" by the time that this returns.
std::future<Waking> put_to_sleep(Deployment& site, const std::string& condition,
                                 const WaitOptions& options = {.timeout = patience}) {
  auto call = in_background([lock = site.client().acquire("box"), condition, options]() mutable {
    const std::uint64_t before = lock.token();
    const bool notified = lock.wait(condition, options);
    const Waking waking{notified, lock.held(), lock.token() > before};
    lock.release();
    return waking;
  });
  site.client().acquire("box").release();
  return call;
}

TEST_CASE("a wait that cannot get its lock back signals the loss") {
  Deployment site(each_group());
  Client& sleeper = site.client();
  Client& other = site.client();
  const Lock kept = sleeper.acquire("kept", {.owner = "one"});
  Lock box = sleeper.acquire("box", {.owner = "one"});
  const std::stop_token lost = box.lost();
  auto asleep = in_background([&] { return code_of([&] { (void)box.wait("filled"); }); });

  // The sleeper's wait is the younger one in the cycle, and so its victim.
  Lock taken = other.acquire("box", {.owner = "two"});
  auto crossing = in_background(
      [&] { return code_of([&] { (void)other.acquire("kept", {.timeout = 2s, .owner = "two"}); }); });
  await("the cycle's first wait", [&] { return !other.inspect("kept").waiters.empty(); });
  taken.notify_all("filled");
  CHECK(asleep.get() == ErrorCode::deadlock);
  CHECK(eventually([&] { return lost.stop_requested(); }));
}

void check_wakes(std::future<Waking>& sleeper, bool notified) {
  const Waking waking = sleeper.get();
  CHECK(waking.notified == notified);
  CHECK(waking.held);
  CHECK(waking.has_new_token);
}

TEST_CASE("a condition's wait times out, and returns with the lock", "[client]") {
  Deployment site(each_group());
  const Stopwatch watch;
  auto sleeper = put_to_sleep(site, "filled", {.timeout = 200ms});
  check_wakes(sleeper, false);
  CHECK(watch.elapsed() >= 200ms);
}

TEST_CASE("a cancelled wait on a condition returns only once it has the lock again", "[client]") {
  Deployment site(each_group());
  std::stop_source stop;
  auto sleeper = put_to_sleep(site, "filled", {.timeout = long_lease, .cancel = stop.get_token()});
  Lock lock = site.client().acquire("box");
  stop.request_stop();
  site.await_waiters("box", 1);
  CHECK_FALSE(has_ended(sleeper));
  lock.release();
  check_wakes(sleeper, false);
}

TEST_CASE("notify_one wakes the longest sleeper, and notify_all the rest, of one condition", "[client]") {
  Deployment site(each_group());
  auto bystander = put_to_sleep(site, "emptied");
  auto first = put_to_sleep(site, "filled");
  auto second = put_to_sleep(site, "filled");
  auto third = put_to_sleep(site, "filled");
  Client& notifier = site.client();

  notifier.acquire("box").notify_one("filled");
  check_wakes(first, true);
  CHECK(throughout(a_while, [&] { return !has_ended(second) && !has_ended(third); }));

  notifier.acquire("box").notify_all("filled");
  check_wakes(second, true);
  check_wakes(third, true);
  CHECK(throughout(a_while, [&] { return !has_ended(bystander); }));
  notifier.acquire("box").notify_one("emptied");
  check_wakes(bystander, true);
}

TEST_CASE("a new epoch wakes every sleeper, since a notify may have been lost", "[client]") {
  Deployment site(each_crash());
  auto first = put_to_sleep(site, "filled");
  auto second = put_to_sleep(site, "emptied");
  site.crash();
  check_wakes(first, true);
  check_wakes(second, true);
}

// A producer and a consumer pass items through a box that has room for one. A lost wake-up stalls both.
class HandOffs {
 public:
  HandOffs(Deployment& site, int items)
      : items_(items),
        producer_(in_background([this, &client = site.client()] { work(client, false); })),
        consumer_(in_background([this, &client = site.client()] { work(client, true); })) {}

  [[nodiscard]] int consumed() const { return steps_ / 2; }
  void allow_end() { may_end_ = true; }

  void check_all_arrive() {
    allow_end();
    producer_.get();
    consumer_.get();
    CHECK(consumed() == items_);
  }

 private:
  void work(Client& client, bool consumes) {
    Lock lock = client.acquire("box");
    for (int item = 0; item < items_; ++item) {
      while ((steps_ % 2 == 1) != consumes) {
        if (!lock.wait(consumes ? "filled" : "emptied", {.timeout = patience})) {
          throw std::runtime_error("stalled at item " + std::to_string(item));
        }
      }
      if (item == items_ - 1) await("leave to end", [&] { return may_end_.load(); });
      ++steps_;
      lock.notify_one(consumes ? "emptied" : "filled");
    }
  }

  int items_;
  std::atomic<int> steps_ = 0;  // Odd while the box is full.
  std::atomic<bool> may_end_ = false;
  std::future<void> producer_;
  std::future<void> consumer_;
};

// Two cases, so that these long ones overlap.
TEST_CASE("ten thousand hand-offs through a single broker never stall", "[client]") {
  Deployment site(Shape{});
  HandOffs(site, volume(10'000)).check_all_arrive();
}

TEST_CASE("ten thousand hand-offs through a pair never stall", "[client]") {
  Deployment site(Shape{.members = 2});
  HandOffs(site, volume(10'000)).check_all_arrive();
}

TEST_CASE("hand-offs carry on through a crash", "[client]") {
  Deployment site(each_crash());
  Member& primary = site.group().primary();
  HandOffs hand_offs(site, 100);
  await("the first hand-offs", [&] { return hand_offs.consumed() >= 10; });
  // Not site.crash(), which expects the queues to stand still.
  primary.kill();
  if (site.group().members().size() == 1) primary.start();
  hand_offs.check_all_arrive();
}

}  // namespace
}  // namespace baton::test
