#pragma once

#include "broker/claims/endings.h"

namespace baton::broker {

// Lets the newest win, among the claims on a name that asked for that. Newest means by arrival, whatever the
// priority, and whatever the order in which clients list their waits.
class Supersession {
 public:
  Supersession(Sessions& sessions, Facts& facts, const Pauses& pauses, Contenders& contenders,
               ClaimStore& store, Endings& endings)
      : sessions_(sessions),
        facts_(facts),
        pauses_(pauses),
        contenders_(contenders),
        store_(store),
        endings_(endings) {}

  // Call this before each grant pass, and never during a recovery.
  void supersede_waits(GroupTime now) {
    while (contenders_.has_changes()) {
      if (const Contenders::Field* field = contenders_.next_changed()) decide(*field, now);
    }
  }

  // Call this after it, so that a wait which the pass turns away stops nobody.
  void preempt_holds() {
    for (; !preemptors_.empty(); preemptors_.pop_back()) preempt_for(preemptors_.back());
  }

 private:
  struct Preemptor {
    std::string name;
    std::uint64_t key = 0;
    GroupTime arrived;
  };

  void decide(const Contenders::Field& field, GroupTime now);
  void supersede(Claim& wait, const Claim& newest, GroupTime now);
  void preempt_for(const Preemptor& newest);
  void preempt(Claim& hold);

  Sessions& sessions_;
  Facts& facts_;
  const Pauses& pauses_;
  Contenders& contenders_;
  ClaimStore& store_;
  Endings& endings_;
  std::vector<Preemptor> preemptors_;
};

}  // namespace baton::broker
