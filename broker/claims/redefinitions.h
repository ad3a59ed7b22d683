#pragma once

#include "broker/claims/endings.h"
#include "broker/claims/recovery.h"
#include "broker/claims/reports.h"
#include "broker/table/deadlock.h"

namespace baton::broker {

// Changes a name's definition while it is in use. That takes nothing from a holder.
class Redefinitions {
 public:
  Redefinitions(LockTable& table, Sessions& sessions, Journal& journal, const Recovery& recovery,
                Facts& facts, Definitions& definitions, Slots& slots, DeadlockDetector& deadlocks,
                Endings& endings, Reports& reports)
      : table_(table),
        sessions_(sessions),
        journal_(journal),
        recovery_(recovery),
        facts_(facts),
        definitions_(definitions),
        slots_(slots),
        deadlocks_(deadlocks),
        endings_(endings),
        reports_(reports) {}

  void define(Session& session, const wire::Define& request, GroupTime now);

 private:
  [[nodiscard]] std::optional<Refusal> refusal_of(const wire::Define& request) const;
  void bring_into_force(const std::string& name, const wire::Definition& definition, GroupTime now);

  LockTable& table_;
  Sessions& sessions_;
  Journal& journal_;
  const Recovery& recovery_;
  Facts& facts_;
  Definitions& definitions_;
  Slots& slots_;
  DeadlockDetector& deadlocks_;
  Endings& endings_;
  Reports& reports_;
};

}  // namespace baton::broker
