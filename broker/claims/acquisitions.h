#pragma once

#include "broker/claims/grant_pass.h"
#include "broker/claims/repeats.h"

namespace baton::broker {

// Takes an acquire from its arrival to its grant, its refusal or its place in line.
class Acquisitions {
 public:
  Acquisitions(LockTable& table, Sessions& sessions, ClaimStore& store, const Pauses& pauses,
               Admission& admission, Waits& waits, WaitNotices& notices, Grants& grants, GrantPass& pass,
               Repeats& repeats, Tally& tally)
      : table_(table),
        sessions_(sessions),
        store_(store),
        pauses_(pauses),
        admission_(admission),
        waits_(waits),
        notices_(notices),
        grants_(grants),
        pass_(pass),
        repeats_(repeats),
        tally_(tally) {}

  // Only a wait that has never had a place can find the queue full.
  enum class Seniority : std::uint8_t { newcomer, had_place };

  void acquire(Session& session, const wire::Acquire& request, GroupTime now) {
    acquire_as_of(waits_.next_arrival(now), Seniority::newcomer, session, request, now);
  }

  // The place of a wait that is new, but has spent a moment on opening its session. After a takeover group
  // time can lag behind the ranks from before it, and an age would then pass waits that came earlier.
  [[nodiscard]] GroupTime arrival_of_newcomer(GroupTime by_age, GroupTime now) const {
    const GroupTime last_place = waits_.next_arrival(now);
    return is_ahead(last_place, now) ? last_place : std::max(by_age, after_places_ahead_);
  }

  // For a wait that began in an earlier epoch, and keeps its place.
  void acquire_as_of(GroupTime arrival, Seniority seniority, Session& session, const wire::Acquire& request,
                     GroupTime now);

 private:
  static bool is_ahead(GroupTime place, GroupTime now) { return place > now + std::chrono::milliseconds(1); }

  void enqueue(Session& session, Claim& first, const wire::Acquire& request, GroupTime arrival,
               GroupTime now);

  LockTable& table_;
  Sessions& sessions_;
  ClaimStore& store_;
  const Pauses& pauses_;
  Admission& admission_;
  Waits& waits_;
  WaitNotices& notices_;
  Grants& grants_;
  GrantPass& pass_;
  Repeats& repeats_;
  Tally& tally_;
  GroupTime after_places_ahead_;  // They are not times, so no age can be compared with them.
};

}  // namespace baton::broker
