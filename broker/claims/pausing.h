#pragma once

#include "broker/claims/recovery.h"
#include "broker/claims/reports.h"
#include "broker/claims/wait_notices.h"
#include "broker/jobs/contenders.h"

namespace baton::broker {

// Pauses and resumes the grants under a prefix. That takes nothing from a holder, and no place from a waiter.
class Pausing {
 public:
  Pausing(LockTable& table, Sessions& sessions, Journal& journal, const Recovery& recovery, Facts& facts,
          Pauses& pauses, Contenders& contenders, WaitNotices& notices, Reports& reports)
      : table_(table),
        sessions_(sessions),
        journal_(journal),
        recovery_(recovery),
        facts_(facts),
        pauses_(pauses),
        contenders_(contenders),
        notices_(notices),
        reports_(reports) {}

  void pause(Session& caller, const wire::Pause& request, GroupTime now);
  void resume(Session& caller, const wire::Resume& request, GroupTime now);

 private:
  [[nodiscard]] std::optional<Refusal> refusal_of(const std::string& prefix, std::string_view reason) const;
  void stir(const std::string& prefix, GroupTime now);

  LockTable& table_;
  Sessions& sessions_;
  Journal& journal_;
  const Recovery& recovery_;
  Facts& facts_;
  Pauses& pauses_;
  Contenders& contenders_;
  WaitNotices& notices_;
  Reports& reports_;
};

}  // namespace baton::broker
