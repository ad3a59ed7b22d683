#pragma once

#include "broker/claims/listed_waits.h"
#include "broker/claims/revocations.h"

namespace baton::broker {

// Carries holds and waits into a new epoch: first from the ledger, and then from each client's own list,
// which is the truth for its session.
class Reattachment {
 public:
  Reattachment(LockTable& table, Sessions& sessions, ClaimStore& store, Waits& waits,
               ListedWaits& listed_waits, Endings& endings, Recovery& recovery, const Tokens& tokens,
               Slots& slots, Revocations& revocations)
      : table_(table),
        sessions_(sessions),
        store_(store),
        waits_(waits),
        listed_waits_(listed_waits),
        endings_(endings),
        recovery_(recovery),
        tokens_(tokens),
        slots_(slots),
        revocations_(revocations) {}

  void expect_lists(std::size_t sessions, GroupTime now) {
    lists_awaited_ = sessions;
    lists_due_ = now + away_grace;
  }

  // A hold may be a grant that its client never heard of. If its TTL ended before that client had listed its
  // wait, the next waiter would pass it.
  [[nodiscard]] GroupTime ttls_end_from() const { return lists_awaited_ == 0 ? GroupTime{} : lists_due_; }

  void inherit(const ClaimRecord& record, GroupTime now);
  void list(Session& session, const wire::ListHold& listed, GroupTime now);
  void attach(Session& session, GroupTime now);

 private:
  [[nodiscard]] bool may_restore(const Session& session, const wire::ListHold& listed) const;
  Claim& restore(Session& session, const wire::ListHold& listed);
  void reconcile(Claim& hold, const wire::ListHold& listed);
  void reconcile_ttl(Claim& hold, Duration ttl_left, GroupTime now);

  LockTable& table_;
  Sessions& sessions_;
  ClaimStore& store_;
  Waits& waits_;
  ListedWaits& listed_waits_;
  Endings& endings_;
  Recovery& recovery_;
  const Tokens& tokens_;
  Slots& slots_;
  Revocations& revocations_;
  std::size_t lists_awaited_ = 0;
  GroupTime lists_due_;
};

}  // namespace baton::broker
