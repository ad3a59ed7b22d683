#include <algorithm>

#include "tests/contract/deployment.h"

namespace baton::test {
namespace {

// Longer than a deadlock takes to be found.
constexpr auto search_span = 1200ms;

const AcquireOptions as_owner = {.owner = "owner"};

// Three owners, each holding one name and, once closed, waiting for the next.
class Circle {
 public:
  static constexpr std::size_t size = 3;

  explicit Circle(Deployment& site) {
    for (std::size_t index = 0; index < size; ++index) {
      clients_.push_back(&site.client(label(index)));
      locks_.push_back(clients_.back()->acquire(name(index), as_owner));
    }
    while (waits_.size() < size - 1) {
      add_wait();
      site.await_waiters(name(waits_.size()), 1);
    }
  }

  void close() { add_wait(); }

  void check_one_victim() {
    const auto first_done = [&] {
      return std::find_if(waits_.begin(), waits_.end(), std::mem_fn(&Pending::done));
    };
    REQUIRE(eventually([&] { return first_done() != waits_.end(); }));
    const auto victim = static_cast<std::size_t>(first_done() - waits_.begin());
    const Error error = error_of([&] { (void)waits_[victim].take(); });
    CHECK(error.code() == ErrorCode::deadlock);
    for (std::size_t index = 0; index < size; ++index) {
      CHECK_THAT(error.what(), Contains(name(index)) && Contains(label(index)));
    }
    CHECK(locks_[victim].held());

    // Once the victim lets go, the others are granted, backwards round the circle.
    locks_[victim].release();
    for (std::size_t step = 1; step < size; ++step) {
      const std::size_t next = (victim + size - step) % size;
      CHECK(waits_[next].code() == no_error);
      locks_[next].release();
    }
  }

 private:
  static std::string name(std::size_t index) { return "fork-" + std::to_string(index % size); }
  static std::string label(std::size_t index) { return "diner-" + std::to_string(index); }

  void add_wait() { waits_.emplace_back(*clients_[waits_.size()], name(waits_.size() + 1), as_owner); }

  std::vector<Client*> clients_;
  std::vector<Lock> locks_;
  std::vector<Pending> waits_;
};

TEST_CASE("a deadlock has exactly one victim, whose error names the whole cycle") {
  Deployment site(each_group_or_crash());
  Circle circle(site);
  site.crash_if_planned();
  circle.close();
  circle.check_one_victim();
}

TEST_CASE("two threads of one client that wait for each other are a deadlock", "[client]") {
  Deployment site(each_group());
  Client& client = site.client();
  const auto cross = [&](const std::string& mine, const std::string& theirs) {
    const Lock lock = client.acquire(mine);
    await("the other thread", [&] {
      return !client.inspect(theirs).holders.empty() &&
             (mine == "a" || !client.inspect(mine).waiters.empty());
    });
    return code_of([&] { (void)client.acquire(theirs, {.timeout = patience}); });
  };
  auto other = in_background([&] { return cross("b", "a"); });
  const std::vector<ErrorCode> codes = {cross("a", "b"), other.get()};
  CHECK(std::count(codes.begin(), codes.end(), ErrorCode::deadlock) == 1);
  CHECK(std::count(codes.begin(), codes.end(), no_error) == 1);
}

TEST_CASE("a long chain of waits is no deadlock") {
  Deployment site(each_group());
  Lock head = site.client().acquire("a");
  Client& middle = site.client();
  Lock link = middle.acquire("b", as_owner);
  Pending for_head(middle, "a", as_owner);
  site.await_waiters("a", 1);
  Pending also_for_head = site.enqueue("a", as_owner);
  Pending for_link = site.enqueue("b", as_owner);

  CHECK(
      throughout(search_span, [&] { return !for_head.done() && !also_for_head.done() && !for_link.done(); }));
  head.release();
  link.release();
  CHECK(for_head.code() == no_error);
  CHECK(also_for_head.code() == no_error);
  CHECK(for_link.code() == no_error);
}

TEST_CASE("a circle through a client is no deadlock if it passes from one thread to another", "[client]") {
  Deployment site(each_group());
  Client& shared = site.client();
  Client& other = site.client();
  Lock a = shared.acquire("a");
  Lock b = other.acquire("b", as_owner);
  Pending for_a(other, "a", as_owner);
  site.await_waiters("a", 1);
  const auto take = [&](const std::string& name) {
    return in_background(
        [&shared, name] { return code_of([&] { (void)shared.acquire(name, {.timeout = patience}); }); });
  };
  auto thread_for_a = take("a");
  auto thread_for_b = take("b");
  site.await_waiters("a", 2);
  site.await_waiters("b", 1);

  CHECK(throughout(search_span,
                   [&] { return !for_a.done() && !has_ended(thread_for_a) && !has_ended(thread_for_b); }));
  a.release();
  CHECK(for_a.code() == no_error);
  b.release();
  CHECK(thread_for_a.get() == no_error);
  CHECK(thread_for_b.get() == no_error);
}

}  // namespace
}  // namespace baton::test
