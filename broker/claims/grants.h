#pragma once

#include "broker/claims/claim_store.h"
#include "broker/claims/recovery.h"
#include "broker/claims/tokens.h"
#include "broker/jobs/rates.h"
#include "broker/tally/chronicle.h"

namespace baton::broker {

// Turns a claim whose turn has come into a hold: gives it a token, starts its TTL and tells its client.
class Grants {
 public:
  Grants(Sessions& sessions, ClaimStore& store, Tokens& tokens, const Recovery& recovery,
         const GroupState& group, Slots& slots, Rates& rates, Chronicle& chronicle)
      : sessions_(sessions),
        store_(store),
        tokens_(tokens),
        recovery_(recovery),
        group_(group),
        slots_(slots),
        rates_(rates),
        chronicle_(chronicle) {}

  [[nodiscard]] bool are_possible() const { return !recovery_.is_running() && tokens_.available(); }

  // The table must already count the claim and its siblings as holders.
  void grant(Session& session, Claim& claim, GroupTime now);

  // For holds that an earlier epoch granted and stored, but whose client never heard of it.
  void grant_again(Session& session, wire::Id id, const std::vector<Claim*>& holds, GroupTime now);
  void tell_again(Session& session, wire::Id id, const Claim& hold, GroupTime now);

  // Tells a throttle that its turn has come. The caller then ends the wait.
  void give_turn(Session& session, const Claim& wait, GroupTime now);
  void tell_adopter(Session& session, const Claim& hold, GroupTime now);

 private:
  void start_hold(Session& session, Claim& hold, GroupTime now);
  void tell(Session& session, Commit commit, wire::Granted granted, GroupTime now);

  Sessions& sessions_;
  ClaimStore& store_;
  Tokens& tokens_;
  const Recovery& recovery_;
  const GroupState& group_;
  Slots& slots_;
  Rates& rates_;
  Chronicle& chronicle_;
};

}  // namespace baton::broker
