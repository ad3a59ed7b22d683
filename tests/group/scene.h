// Clients that live through a fault, and then say whether the promises were kept.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <thread>

#include "tests/support/fixtures.h"
#include "tests/support/group.h"

namespace baton::test {

// Each makes the test case run once for every choice.
bool each_mode();  // True for sync.
ArbiterKind each_arbiter();
GroupOptions each_pair();

// Its session outlasts the test, and its calls outlast a failover.
Client patient_client(const Group& group);

// A holder, and three waiters behind it.
class Line {
 public:
  // The waiters arrive at least `spacing` apart.
  explicit Line(const Group& group, std::chrono::milliseconds spacing = {});

  void check_unchanged() const;
  void check_served_in_order();

 private:
  const Group& group_;
  std::deque<Client> clients_;
  Lock lock_;
  std::deque<Pending> waits_;
};

// Clients that take turns at one lock with blocking calls, until it is destroyed.
class Traffic {
 public:
  explicit Traffic(const Group& group);

  // Waits for more grants. Fails if ever two held at once, a token did not rise, or a call failed.
  void check_flows();

  // The longest time from one grant to the next since the last call.
  std::chrono::milliseconds take_longest_pause();

 private:
  void take_turns(Client& client, const std::stop_token& stop);
  void enter(const Lock& lock);

  std::mutex mutex_;
  bool occupied_ = false;
  std::uint64_t last_token_ = 0;
  std::chrono::steady_clock::time_point last_grant_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::duration longest_pause_{};
  std::string faults_;
  std::atomic<int> grants_ = 0;
  std::deque<Client> clients_;
  std::deque<std::jthread> threads_;
};

}  // namespace baton::test
