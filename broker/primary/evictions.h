#pragma once

#include "broker/claims/claims.h"
#include "broker/primary/replies.h"

namespace baton::broker {

// An evicted session can renew nothing, and is told so. Its holds pass on only when it lets go or its lease
// ends, so an eviction never gives a lock two holders.
class Evictions {
 public:
  Evictions(Sessions& sessions, Claims& claims, Journal& journal, Replies& replies, Output& output)
      : sessions_(sessions), claims_(claims), journal_(journal), replies_(replies), output_(output) {}

  void evict_holders(Session& caller, const wire::Evict& request, GroupTime now);

  // For a session whose key has been removed, or may now do less.
  void evict_for_key(Session& session, GroupTime now);

  void tell(const Session& session, GroupTime now);

 private:
  [[nodiscard]] std::optional<Refusal> refusal_of(const wire::Evict& request) const;
  bool evict_holder(const Session& caller, Claim& hold, GroupTime now);
  bool mark(Session& session, GroupTime now);

  Sessions& sessions_;
  Claims& claims_;
  Journal& journal_;
  Replies& replies_;
  Output& output_;
};

}  // namespace baton::broker
