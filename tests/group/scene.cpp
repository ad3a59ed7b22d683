#include "tests/group/scene.h"

#include <iostream>

namespace baton::test {

bool each_mode() {
  const bool sync = GENERATE(true, false);
  std::cout << "=== " << (sync ? "sync" : "async") << "\n";
  return sync;
}

ArbiterKind each_arbiter() { return GENERATE(ArbiterKind::witness, ArbiterKind::etcd); }

GroupOptions each_pair() { return {.sync = each_mode(), .arbiter = each_arbiter()}; }

Client patient_client(const Group& group) {
  return group.client({.session_timeout = long_lease, .connect_timeout = patience});
}

Line::Line(const Group& group, std::chrono::milliseconds spacing) : group_(group) {
  lock_ = clients_.emplace_back(patient_client(group)).acquire("line");
  while (waits_.size() < 3) {
    waits_.emplace_back(clients_.emplace_back(patient_client(group)), "line");
    group.await_waiters("line", waits_.size());
    await("the wait to age", [&] { return group.inspect("line").waiters.back().waited >= spacing; });
  }
  // The answer is committed, so even in async the standbys now have the whole line.
  REQUIRE(clients_.front().check("line", lock_.token()));
}

void Line::check_unchanged() const {
  group_.await_waiters("line", waits_.size());
  const LockInfo line = group_.inspect("line");
  REQUIRE(line.holders.size() == 1);
  CHECK(line.holders[0].token == lock_.token());
  CHECK(lock_.held());
  for (const Pending& wait : waits_) CHECK_FALSE(wait.done());
}

void Line::check_served_in_order() {
  check_unchanged();
  while (!waits_.empty()) {
    const std::uint64_t earlier = lock_.token();
    lock_.release();
    lock_ = waits_.front().take();
    waits_.pop_front();
    CHECK(lock_.token() > earlier);
    check_unchanged();
  }
}

Traffic::Traffic(const Group& group) {
  while (clients_.size() < 3) {
    Client& client = clients_.emplace_back(patient_client(group));
    client.connect();
    threads_.emplace_back([this, &client](const std::stop_token& stop) { take_turns(client, stop); });
  }
  check_flows();
}

void Traffic::check_flows() {
  const int enough = grants_ + 6;
  const bool flows = eventually([&] { return grants_ >= enough; });
  const std::scoped_lock guard(mutex_);
  CHECK(faults_ == "");  // NOLINT(readability-container-size-empty): this shows them.
  REQUIRE(flows);
}

std::chrono::milliseconds Traffic::take_longest_pause() {
  check_flows();
  const std::scoped_lock guard(mutex_);
  return std::chrono::ceil<std::chrono::milliseconds>(std::exchange(longest_pause_, {}));
}

void Traffic::take_turns(Client& client, const std::stop_token& stop) {
  try {
    while (!stop.stop_requested()) {
      const Lock lock = client.acquire("traffic", {.cancel = stop});
      enter(lock);
      std::this_thread::sleep_for(3ms);  // The work, during which a second holder would be seen.
      const std::scoped_lock guard(mutex_);
      if (!lock.held()) faults_ += "a hold was lost\n";
      occupied_ = false;
      ++grants_;
    }
  } catch (const Error& error) {
    const std::scoped_lock guard(mutex_);
    faults_ += std::string(error.what()) + "\n";
  }
}

void Traffic::enter(const Lock& lock) {
  const std::scoped_lock guard(mutex_);
  const auto now = std::chrono::steady_clock::now();
  longest_pause_ = std::max(longest_pause_, now - std::exchange(last_grant_, now));
  if (std::exchange(occupied_, true)) faults_ += "two holders\n";
  if (lock.token() <= std::exchange(last_token_, lock.token())) faults_ += "a token did not rise\n";
}

}  // namespace baton::test
