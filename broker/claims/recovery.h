#pragma once

#include <set>

#include "broker/claims/wait_notices.h"

namespace baton::broker {

// The start of an epoch, while some client may hold a lock that the table lacks. Until it is over, nothing is
// granted, no TTL ends and no check is answered.
class Recovery {
 public:
  // `awaited` are the sessions whose holds may be missing.
  Recovery(std::set<wire::SessionId> awaited, GroupState& group, const Journal& journal,
           const LockTable& table, WaitNotices& notices, Output& output, GroupTime now);

  [[nodiscard]] bool is_running() const { return running_; }

  // The log says how long it took from this moment.
  void clients_admitted(GroupTime now) { started_ = now; }

  // Call this once a session has attached, or its end has committed.
  void account_for(wire::SessionId session, GroupTime now);
  void end_if_due(GroupTime now);
  [[nodiscard]] GroupTime deadline() const;

  // Refuses to act on a holder while there may be one that it does not know.
  [[nodiscard]] std::optional<Refusal> refusal_of_intervention() const;

  // After a takeover without being in sync, the old primary may have granted anything to anyone.
  [[nodiscard]] bool is_blind(GroupTime now) const { return now < group_.record().quiet_until; }

  // Its time was up before the last such wait ended, so it may have given way to another holder.
  [[nodiscard]] bool may_have_passed_on(const Claim& hold, GroupTime now) const;
  void describe(const Sessions& sessions, GroupTime now, std::vector<std::string>& notes) const;

 private:
  std::set<wire::SessionId> awaited_;
  GroupState& group_;
  const Journal& journal_;
  const LockTable& table_;
  WaitNotices& notices_;
  Output& output_;
  bool running_;
  GroupTime started_;
};

}  // namespace baton::broker
