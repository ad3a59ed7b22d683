#pragma once

#include "broker/claims/acquisitions.h"
#include "broker/claims/adoptions.h"

namespace baton::broker {

// Keeps the waits that a client lists in a new epoch until it attaches. Then it gives each its old place, or
// the answer that its client missed.
class ListedWaits {
 public:
  ListedWaits(Sessions& sessions, ClaimStore& store, const Admission& admission, Acquisitions& acquisitions,
              Grants& grants, Endings& endings, const GroupState& group, const Facts& facts,
              Adoptions& adoptions)
      : sessions_(sessions),
        store_(store),
        admission_(admission),
        acquisitions_(acquisitions),
        grants_(grants),
        endings_(endings),
        group_(group),
        facts_(facts),
        adoptions_(adoptions) {}

  void add(Session& session, wire::ListWait&& listed);
  void resume_all(Session& session, GroupTime now);

  // For a session that has ended without attaching.
  void forget(wire::SessionId session) { take(session); }

 private:
  struct Listed {
    std::vector<wire::ListWait> waits;
    std::size_t names = 0;
  };

  std::vector<wire::ListWait> take(wire::SessionId session);
  [[nodiscard]] std::vector<Claim*> claims_behind(const Session& session, const wire::ListWait& listed) const;
  [[nodiscard]] GroupTime listed_arrival(const Session& session, const wire::ListWait& listed) const;
  [[nodiscard]] std::optional<wire::Denied> dismissal_of(const Session& session,
                                                         const wire::ListWait& listed) const;
  void resume(Session& session, const wire::ListWait& listed, GroupTime now);

  Sessions& sessions_;
  ClaimStore& store_;
  const Admission& admission_;
  Acquisitions& acquisitions_;
  Grants& grants_;
  Endings& endings_;
  const GroupState& group_;
  const Facts& facts_;
  Adoptions& adoptions_;
  std::unordered_map<wire::SessionId, Listed> listed_;
  std::size_t listed_names_ = 0;
};

}  // namespace baton::broker
