#include "broker/claims/recovery.h"

#include <fmt/core.h>

namespace baton::broker {

Recovery::Recovery(std::set<wire::SessionId> awaited, GroupState& group, const Journal& journal,
                   const LockTable& table, WaitNotices& notices, Output& output, GroupTime now)
    : awaited_(std::move(awaited)),
      group_(group),
      journal_(journal),
      table_(table),
      notices_(notices),
      output_(output),
      running_(!awaited_.empty() || group.record().quiet_until > now),
      started_(now) {}

void Recovery::account_for(wire::SessionId session, GroupTime now) {
  awaited_.erase(session);
  end_if_due(now);
}

GroupTime Recovery::deadline() const {
  return running_ && awaited_.empty() ? group_.record().quiet_until : group_never;
}

void Recovery::end_if_due(GroupTime now) {
  if (now < deadline()) return;
  running_ = false;
  notices_.repeat_all(now);
  if (journal_.is_sync() && group_.record().primary != 0) group_.mark_mirrors_complete();
  output_.say(Severity::info, fmt::format("recovered {} holds and {} waits in {}", table_.holds(),
                                          table_.waits(), format_duration(now - started_)));
}

std::optional<Refusal> Recovery::refusal_of_intervention() const {
  if (!running_) return std::nullopt;
  return Refusal{wire::Code::not_ready,
                 "the broker is recovering, and may not know the holder yet: try again shortly"};
}

bool Recovery::may_have_passed_on(const Claim& hold, GroupTime now) const {
  return hold.ends() <= std::min(now, group_.record().quiet_until);
}

void Recovery::describe(const Sessions& sessions, GroupTime now, std::vector<std::string>& notes) const {
  if (const Duration left = group_.record().quiet_until - now; left > Duration{}) {
    notes.push_back(
        fmt::format("took over without being in sync: no grants for {}, until every lease that it "
                    "may not know of has run out",
                    format_duration(left)));
  }
  if (awaited_.empty()) return;
  notes.push_back(fmt::format("recovering: no grants until {} more sessions, such as {}, return or expire",
                              awaited_.size(), name_of(sessions.at(*awaited_.begin()))));
}

}  // namespace baton::broker
