#pragma once

#include "broker/claims/endings.h"
#include "broker/claims/fates.h"
#include "broker/claims/recovery.h"
#include "broker/claims/reports.h"

namespace baton::broker {

// Ends single claims at an operator's word, and leaves the rest of their sessions alone.
//
// A revoked hold is stored with its deadline, which is no sooner than the lease that its session had. That
// lease grows no more until the client has acknowledged the news. So by the deadline, the client has either
// heard, or lost its session.
class Revocations {
 public:
  Revocations(const LockTable& table, Sessions& sessions, const Journal& journal, const Recovery& recovery,
              Facts& facts, ClaimStore& store, Endings& endings, Reports& reports)
      : table_(table),
        sessions_(sessions),
        journal_(journal),
        recovery_(recovery),
        facts_(facts),
        store_(store),
        endings_(endings),
        reports_(reports) {}

  void revoke(Session& caller, const wire::Revoke& request, GroupTime now);

  // Each epoch must tell the holder for itself.
  void tell(Session& holder, const Claim& hold);

 private:
  [[nodiscard]] std::optional<Refusal> refusal_of(const wire::Revoke& request) const;
  [[nodiscard]] std::vector<Claim*> chosen_by(const wire::Revoke& request) const;
  void revoke_wait(Claim& wait, GroupTime now);
  void revoke_in_session(Claim& hold, GroupTime grace_ends);
  wire::Fate::Kind revoke_outside_session(Claim& hold, GroupTime grace_ends, GroupTime now);

  const LockTable& table_;
  Sessions& sessions_;
  const Journal& journal_;
  const Recovery& recovery_;
  Facts& facts_;
  ClaimStore& store_;
  Endings& endings_;
  Reports& reports_;
};

// What the client of a revoked wait is told.
wire::Denied denial_as_revoked(wire::Id id, const std::string& name);

}  // namespace baton::broker
