#pragma once

#include "broker/claims/claim_store.h"
#include "broker/claims/wait_notices.h"

namespace baton::broker {

// Puts waits in line, and moves them when their clients come and go or their conditions are notified.
class Waits {
 public:
  Waits(LockTable& table, Sessions& sessions, ClaimStore& store, WaitNotices& notices,
        DeadlockDetector& deadlocks)
      : table_(table), sessions_(sessions), store_(store), notices_(notices), deadlocks_(deadlocks) {}

  // Each wait arrives later than the one before. Only a wait uses up a microsecond, because over a million
  // grants a second would otherwise push arrivals ever further into the future.
  [[nodiscard]] GroupTime next_arrival(GroupTime now) const {
    return std::max(now, last_arrival_ + Duration(1));
  }

  void enqueue(Session& session, Claim& wait, const std::string& name, Standing standing, GroupTime arrival);
  void set_presence(Session& session, Standing standing, GroupTime now);

  // Moves a sleeper to the back of its name's queue.
  void wake(Claim& sleeper, GroupTime now);
  void wake_all(const Entry& entry, GroupTime now);

 private:
  LockTable& table_;
  Sessions& sessions_;
  ClaimStore& store_;
  WaitNotices& notices_;
  DeadlockDetector& deadlocks_;
  GroupTime last_arrival_;
};

}  // namespace baton::broker
