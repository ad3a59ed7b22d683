#pragma once

#include "broker/claims/admission.h"
#include "broker/claims/endings.h"
#include "broker/claims/grants.h"

namespace baton::broker {

// What a client can do with a claim that it has: release, renew and change it.
class Holds {
 public:
  Holds(LockTable& table, Sessions& sessions, ClaimStore& store, const Admission& admission,
        const Grants& grants, Tokens& tokens, Endings& endings, Facts& facts)
      : table_(table),
        sessions_(sessions),
        store_(store),
        admission_(admission),
        grants_(grants),
        tokens_(tokens),
        endings_(endings),
        facts_(facts) {}

  void release(Session& session, const wire::Release& request, GroupTime now);
  void release(Session& session, const wire::ReleaseDetached& request, GroupTime now);
  void cancel(Session& session, const wire::Cancel& request, GroupTime now);
  void renew(Session& session, const wire::Renew& request, GroupTime now);
  void renew(Session& session, const wire::RenewDetached& request, GroupTime now);
  void convert(Session& session, const wire::Convert& request);
  void raise_token(Session& session, const wire::Raise& request);
  void mark_done(Session& session, const wire::MarkDone& request, GroupTime now);

 private:
  void end(Session& session, wire::Id call, Claim* claim, Ending reason, GroupTime now);
  void extend(Session& session, wire::Id call, Claim* hold, Duration ttl, GroupTime earliest_end,
              GroupTime now);
  [[nodiscard]] Claim* find(const Secret& handle, wire::Token token) const;
  void refuse_as_revoked(Session& session, wire::Id call);
  void answer_not_held(Session& session, wire::Id call);

  LockTable& table_;
  Sessions& sessions_;
  ClaimStore& store_;
  const Admission& admission_;
  const Grants& grants_;
  Tokens& tokens_;
  Endings& endings_;
  Facts& facts_;
};

}  // namespace baton::broker
