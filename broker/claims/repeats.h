#pragma once

#include "broker/claims/admission.h"
#include "broker/claims/endings.h"
#include "broker/claims/grants.h"

namespace baton::broker {

// Gives an acquire that is repeated, perhaps by another session, what the first one got. That lets a gateway
// keep no state.
class Repeats {
 public:
  Repeats(Sessions& sessions, ClaimStore& store, const Admission& admission, Grants& grants, Endings& endings)
      : sessions_(sessions), store_(store), admission_(admission), grants_(grants), endings_(endings) {}

  // The earlier claim that a valid request repeats, or null.
  [[nodiscard]] Claim* original_of(const Session& session, const wire::Acquire& request) const;

  void grant_again(Session& session, const wire::Acquire& request, Claim& hold, GroupTime now);

  // Ends the earlier wait, and returns the arrival whose place the repeat is to take.
  GroupTime displace(Claim& wait, GroupTime now);

 private:
  Sessions& sessions_;
  ClaimStore& store_;
  const Admission& admission_;
  Grants& grants_;
  Endings& endings_;
};

}  // namespace baton::broker
