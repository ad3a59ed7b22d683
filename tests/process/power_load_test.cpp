// A lone broker loses power while it is busy, and a random part of what it had not synced survives.
#include <deque>
#include <random>
#include <thread>

#include "tests/support/fixtures.h"
#include "tests/support/group.h"
#include "tests/support/power.h"

namespace baton::test {
namespace {

// Takes and releases detached holds, and remembers what it was told.
class Bookkeeper {
 public:
  Bookkeeper(Client& client, unsigned number)
      : client_(client), prefix_(std::to_string(number) + "/"), random_(number) {}

  void start() {
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) make_a_call();
    });
  }
  void make_no_more_calls() { thread_.request_stop(); }

  // The names on which the broker has gone back on its word.
  std::vector<std::string> audit() {
    thread_ = {};
    std::map<std::string, std::uint64_t> tokens;
    for (const LockInfo& lock : client_.list(prefix_)) {
      if (!lock.holders.empty()) tokens[lock.name] = lock.holders.front().token;
    }
    std::vector<std::string> wrong = failures_;
    for (const auto& [name, hold] : told_) {
      if (tokens[name] != hold.token) wrong.push_back(name);
    }
    return wrong;
  }

 private:
  void make_a_call() {
    const bool releases = held_.size() > 1 && random_() % 5 < 2;
    const std::string name = releases ? held_.front() : prefix_ + std::to_string(++names_);
    try {
      if (releases) {
        held_.pop_front();
        client_.release_detached(std::exchange(told_.at(name), {}).handle);
      } else {
        // A long value fills the log sooner.
        told_[name] = client_.acquire_detached(name, {.ttl = 1h, .value = std::string(1024, 'v')});
        held_.push_back(name);
        const std::uint64_t token = told_[name].token;
        if (token <= std::exchange(last_token_, token))
          failures_.push_back(name + ": its token did not rise");
      }
    } catch (const Error& error) {
      // A release that was stored but not answered finds no hold when it is repeated.
      if (!releases || error.code() != ErrorCode::lost) failures_.push_back(name + ": " + error.what());
    }
  }

  Client& client_;
  std::string prefix_;
  std::mt19937 random_;
  int names_ = 0;
  std::uint64_t last_token_ = 0;
  std::deque<std::string> held_;
  std::map<std::string, DetachedHold> told_;  // One that was released has the token 0.
  std::vector<std::string> failures_;
  std::jthread thread_;
};

struct BusyBroker {
  BusyBroker() {
    broker.start();
    client.connect();
    for (unsigned number = 0; number < 3; ++number) keepers.emplace_back(client, number);
  }

  // Returns what the cut has undone.
  std::vector<std::string> work_until_power_fails(std::optional<unsigned> seed) {
    for (Bookkeeper& keeper : keepers) keeper.start();
    await("a sync to stall", [&] { return power.is_stalled(); });
    for (Bookkeeper& keeper : keepers) keeper.make_no_more_calls();
    // No condition shows that an answer is not coming.
    std::this_thread::sleep_for(Power::head_start);
    power.cut(seed);
    broker.start();

    std::vector<std::string> undone;
    for (Bookkeeper& keeper : keepers) std::ranges::move(keeper.audit(), std::back_inserter(undone));
    CHECK_THAT(client.history().notes, Catch::Equals(std::vector<std::string>{}));
    CHECK_THAT(broker.log(), !Contains("damaged"));
    return undone;
  }

  Member broker;
  Power power{broker};
  Client client{{.brokers = {broker.address()}, .session_timeout = long_lease, .connect_timeout = patience}};
  std::deque<Bookkeeper> keepers;
};

TEST_CASE_METHOD(BusyBroker, "power cuts at random syncs undo no answer") {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    CAPTURE(seed);
    power.stall_after(static_cast<int>(std::mt19937(seed)() % 40));
    REQUIRE(work_until_power_fails(seed) == std::vector<std::string>{});
  }
}

// Only a checkpoint syncs the database. The next syncs are of the log's new header and of its first commit.
TEST_CASE_METHOD(BusyBroker, "a power cut in or just after a checkpoint undoes no answer") {
  for (int syncs = 0; syncs < 3; ++syncs) {
    CAPTURE(syncs);
    power.stall_after(syncs, broker.data() / "baton.db");
    REQUIRE(work_until_power_fails(syncs) == std::vector<std::string>{});
  }
}

TEST_CASE_METHOD(BusyBroker, "control: a power cut undoes answers if the disk ignores syncs") {
  power.ignore_syncs();
  power.stall_after(40);
  CHECK_FALSE(work_until_power_fails(std::nullopt).empty());
}

}  // namespace
}  // namespace baton::test
