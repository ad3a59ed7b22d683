#pragma once

#include <deque>

#include "broker/claims/deadlock_detector.h"
#include "broker/jobs/pauses.h"
#include "broker/journal/group_state.h"

namespace baton::broker {

// Tells a client that its wait has a place in line. Most waits are granted before the notice is due, and
// never need one.
class WaitNotices {
 public:
  WaitNotices(Sessions& sessions, const GroupState& group, const Pauses& pauses, DeadlockDetector& deadlocks)
      : sessions_(sessions), group_(group), pauses_(pauses), deadlocks_(deadlocks) {}

  void add(const Claim& wait, GroupTime now) { due_.push_back({now + reply_delay, wait.session, wait.id}); }

  // A wait that times out during a recovery has met an outage and not a busy lock. So each client hears again
  // when the recovery is over.
  void repeat_all(GroupTime now);
  void repeat(const Claim& wait, GroupTime now);

  void send_due(GroupTime now, bool recovering);
  [[nodiscard]] GroupTime deadline() const { return due_.empty() ? group_never : due_.front().at; }

 private:
  struct Notice {
    GroupTime at;
    wire::SessionId session;
    wire::Id id;
  };

  Sessions& sessions_;
  const GroupState& group_;
  const Pauses& pauses_;
  DeadlockDetector& deadlocks_;
  std::deque<Notice> due_;  // In order of time.
};

}  // namespace baton::broker
