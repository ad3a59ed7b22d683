#pragma once

#include "broker/claims/admission.h"
#include "broker/claims/endings.h"
#include "broker/claims/grants.h"

namespace baton::broker {

// Moves a detached hold into a session, and a session's hold out of it. The token stays, and the lock is
// never free in between. Both commit as a detached hold does.
class Adoptions {
 public:
  Adoptions(Sessions& sessions, const Journal& journal, ClaimStore& store, const Admission& admission,
            Grants& grants, Endings& endings)
      : sessions_(sessions),
        journal_(journal),
        store_(store),
        admission_(admission),
        grants_(grants),
        endings_(endings) {}

  void adopt(Session& session, const wire::Acquire& request, GroupTime now);
  void detach(Session& session, const wire::Detach& request, GroupTime now);

 private:
  [[nodiscard]] std::optional<Refusal> refusal_of(const Session& session, const wire::Acquire& request,
                                                  const Claim* hold, GroupTime now) const;
  [[nodiscard]] std::optional<Refusal> refusal_of(const Session& session, const wire::Detach& request,
                                                  const Claim* hold) const;

  Sessions& sessions_;
  const Journal& journal_;
  ClaimStore& store_;
  const Admission& admission_;
  Grants& grants_;
  Endings& endings_;
};

}  // namespace baton::broker
