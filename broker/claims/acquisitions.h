#pragma once

#include "broker/claims/admission.h"
#include "broker/claims/endings.h"
#include "broker/claims/grants.h"

namespace baton::broker {

// Takes an acquire from its arrival to its grant or refusal.
class Acquisitions {
 public:
  Acquisitions(LockTable& table, Sessions& sessions, ClaimStore& store, Admission& admission, Waits& waits,
               WaitNotices& notices, DeadlockDetector& deadlocks, Grants& grants, Endings& endings,
               Tally& tally)
      : table_(table),
        sessions_(sessions),
        store_(store),
        admission_(admission),
        waits_(waits),
        notices_(notices),
        deadlocks_(deadlocks),
        grants_(grants),
        endings_(endings),
        tally_(tally) {}

  void acquire(Session& session, const wire::Acquire& request, GroupTime now) {
    acquire_as_of(waits_.next_arrival(now), session, request, now);
  }

  // The place of a wait that is new, but has spent a moment on opening its session. After a takeover group
  // time can lag behind the ranks from before it, and an age would then pass waits that came earlier.
  [[nodiscard]] GroupTime arrival_of_newcomer(GroupTime by_age, GroupTime now) const {
    const GroupTime last_place = waits_.next_arrival(now);
    return last_place > now + std::chrono::milliseconds(1) ? last_place : by_age;
  }

  // For a wait that began in an earlier epoch, and keeps its place.
  void acquire_as_of(GroupTime arrival, Session& session, const wire::Acquire& request, GroupTime now);

  // The grant pass: it grants every wait whose turn has come, and then refuses the tries that are left.
  void grant_all(GroupTime now);

  void refuse(Session& session, Claim& wait, Refusal refusal, GroupTime now);

 private:
  void enqueue(Session& session, Claim& first, const wire::Acquire& request, GroupTime arrival,
               GroupTime now);
  void refuse_tries(GroupTime now);

  LockTable& table_;
  Sessions& sessions_;
  ClaimStore& store_;
  Admission& admission_;
  Waits& waits_;
  WaitNotices& notices_;
  DeadlockDetector& deadlocks_;
  Grants& grants_;
  Endings& endings_;
  Tally& tally_;
  std::vector<std::pair<wire::SessionId, wire::Id>> unanswered_tries_;
};

}  // namespace baton::broker
