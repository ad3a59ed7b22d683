#pragma once

#include "broker/claims/waits.h"
#include "broker/tally/tally.h"

namespace baton::broker {

enum class Ending : std::uint8_t {
  released,       // Its client let go.
  cancelled,      // Its client no longer wanted it, and never used the grant if there was one.
  given_up,       // Its client counted it as lost, perhaps in the middle of its work.
  time_up,        // Its TTL, or the rest of its minimum, ran out.
  session_ended,  // Its session expired, left or was evicted.
  unlisted,       // Its client did not list it in a new epoch.
  orphaned,       // A new epoch found it on disk without its session.
  relisted,       // Its client's list replaces it.
  refused,        // It is a try that found the lock busy, or a wait that can or need never be granted.
  revoked,        // An operator has freed it by force.
  served,         // It is a throttle, and has had its turn.
};

// The one way in which a hold or a wait ends.
class Endings {
 public:
  Endings(Sessions& sessions, ClaimStore& store, Waits& waits, Journal& journal, Tally& tally)
      : sessions_(sessions), store_(store), waits_(waits), journal_(journal), tally_(tally) {}

  // The claim must not be used afterwards. A wait for several names ends as a whole.
  void end(Claim& claim, Ending reason, GroupTime now);
  // Ends a wait, and tells its client why once `commit` has been reached.
  void refuse(Claim& wait, wire::Denied why, GroupTime now, Commit commit = Commit::plain);

 private:
  void end_wait(Claim& wait, Ending reason, GroupTime now);
  [[nodiscard]] wire::Cause cause_of(const Claim& hold, Ending reason, GroupTime now) const;
  void record(const Claim& hold, wire::Cause cause, Commit commit, GroupTime now);
  void stay_for(Claim& hold, wire::Cause cause, GroupTime until);
  void remove(Claim& claim, Commit commit, GroupTime now);

  Sessions& sessions_;
  ClaimStore& store_;
  Waits& waits_;
  Journal& journal_;
  Tally& tally_;
};

}  // namespace baton::broker
