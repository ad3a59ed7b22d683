#pragma once

#include "broker/claims/acquisitions.h"
#include "broker/claims/adoptions.h"
#include "broker/claims/revocations.h"

namespace baton::broker {

// Carries holds and waits into a new epoch: first from the ledger, and then from each client's own list,
// which is the truth for its session.
class Reattachment {
 public:
  Reattachment(LockTable& table, Sessions& sessions, ClaimStore& store, const Admission& admission,
               Waits& waits, Acquisitions& acquisitions, Grants& grants, Endings& endings, Recovery& recovery,
               const Tokens& tokens, const GroupState& group, const Facts& facts, Slots& slots,
               Adoptions& adoptions, Revocations& revocations)
      : table_(table),
        sessions_(sessions),
        store_(store),
        admission_(admission),
        waits_(waits),
        acquisitions_(acquisitions),
        grants_(grants),
        endings_(endings),
        recovery_(recovery),
        tokens_(tokens),
        group_(group),
        facts_(facts),
        slots_(slots),
        adoptions_(adoptions),
        revocations_(revocations) {}

  void inherit(const ClaimRecord& record, GroupTime now);
  void list(Session& session, const wire::ListHold& listed, GroupTime now);
  void list(Session& session, wire::ListWait&& listed);
  void attach(Session& session, GroupTime now);

  // For a session that has ended without attaching.
  void forget(wire::SessionId session) { take_listed_waits(session); }

 private:
  struct ListedWaits {
    std::vector<wire::ListWait> waits;
    std::size_t names = 0;
  };

  [[nodiscard]] bool may_restore(const Session& session, const wire::ListHold& listed) const;
  Claim& restore(Session& session, const wire::ListHold& listed);
  void reconcile(Claim& hold, const wire::ListHold& listed);
  void reconcile_ttl(Claim& hold, Duration ttl_left, GroupTime now);
  std::vector<wire::ListWait> take_listed_waits(wire::SessionId session);
  [[nodiscard]] std::vector<Claim*> claims_behind(const Session& session, const wire::ListWait& listed) const;
  [[nodiscard]] GroupTime listed_arrival(const Session& session, const wire::ListWait& listed) const;
  [[nodiscard]] std::optional<wire::Denied> dismissal_of(const Session& session,
                                                         const wire::ListWait& listed) const;
  void resume(Session& session, const wire::ListWait& listed, GroupTime now);

  LockTable& table_;
  Sessions& sessions_;
  ClaimStore& store_;
  const Admission& admission_;
  Waits& waits_;
  Acquisitions& acquisitions_;
  Grants& grants_;
  Endings& endings_;
  Recovery& recovery_;
  const Tokens& tokens_;
  const GroupState& group_;
  const Facts& facts_;
  Slots& slots_;
  Adoptions& adoptions_;
  Revocations& revocations_;
  std::unordered_map<wire::SessionId, ListedWaits> listed_;
  std::size_t listed_names_ = 0;
};

}  // namespace baton::broker
