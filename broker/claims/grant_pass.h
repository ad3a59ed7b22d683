#pragma once

#include "broker/claims/admission.h"
#include "broker/claims/endings.h"
#include "broker/claims/grants.h"

namespace baton::broker {

// The one pass that grants from the queues, for every kind of claim. A wait is served when it is first in
// line, there is room, no pause is over it, and its rates allow it. Afterwards the pass turns away those that
// may not stay in line.
class GrantPass {
 public:
  GrantPass(LockTable& table, Sessions& sessions, const Definitions& definitions, const Pauses& pauses,
            const Slots& slots, Rates& rates, const Admission& admission, DeadlockDetector& deadlocks,
            Grants& grants, Endings& endings, Tally& tally)
      : table_(table),
        sessions_(sessions),
        definitions_(definitions),
        pauses_(pauses),
        slots_(slots),
        rates_(rates),
        admission_(admission),
        deadlocks_(deadlocks),
        grants_(grants),
        endings_(endings),
        tally_(tally) {}

  // Whether nothing but room and the queue decide on this claim, so that it need not go through the pass.
  [[nodiscard]] bool is_simple(const Claim& claim, const std::string& name) const {
    return !definitions_.rate_of(name, claim.job()) && pauses_.over(name) == nullptr &&
           !Contenders::contends(claim) && (!is_counted(claim.kind) || slots_.are_known(name));
  }

  // A try is refused unless the next pass grants it. So is a newcomer, if its queue is over its bound.
  void add_try(const Claim& wait) { tries_.emplace_back(wait.session, wait.id); }
  void add_newcomer(const Session& session, wire::Id id) {
    if (!definitions_.empty()) newcomers_.emplace_back(session.id(), id);
  }

  void run(GroupTime now);

 private:
  using WaitId = std::pair<wire::SessionId, wire::Id>;

  void serve(Claim& wait, GroupTime now);
  Claim* still_waiting(WaitId id);
  void bound_queues(GroupTime now);
  bool refuse_tries(GroupTime now);

  LockTable& table_;
  Sessions& sessions_;
  const Definitions& definitions_;
  const Pauses& pauses_;
  const Slots& slots_;
  Rates& rates_;
  const Admission& admission_;
  DeadlockDetector& deadlocks_;
  Grants& grants_;
  Endings& endings_;
  Tally& tally_;
  std::vector<WaitId> tries_;
  std::vector<WaitId> newcomers_;
};

}  // namespace baton::broker
