#include "broker/primary/evictions.h"

#include <fmt/core.h>

#include "broker/claims/fates.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

wire::Fate::Kind fate_of_evicted(const Claim& hold, const Sessions& sessions, GroupTime now) {
  using enum wire::Fate::Kind;
  const GroupTime kept_until = hold.since + (hold.details ? hold.details->min_hold : Duration{});
  if (kept_until > now && kept_until >= now + time_to_pass_on(hold, sessions, now)) return stays;
  return hold.session != 0 || (hold.revoked() && !hold.details->handle) ? told : runs_out;
}

}  // namespace

std::optional<Refusal> Evictions::refusal_of(const wire::Evict& request) const {
  if (auto refusal = claims_.recovery().refusal_of_intervention()) return refusal;
  if (auto refusal = refusal_for(wire::Code::invalid, problem_with_name(request.name))) return refusal;
  return journal_.storage_refusal();
}

void Evictions::evict_holders(Session& caller, const wire::Evict& request, GroupTime now) {
  if (auto refusal = refusal_of(request))
    return sessions_.send(caller, Commit::plain, failure(request.call, std::move(*refusal)));
  const Entry* entry = claims_.table().find(request.name);
  std::vector<Claim*> holds = entry != nullptr ? holders_of(*entry) : std::vector<Claim*>{};
  std::erase_if(holds, [](const Claim* hold) { return hold->ending; });
  Fates fates(sessions_);
  std::uint64_t count = 0;
  for (Claim* hold : holds) {
    if (evict_holder(caller, *hold, now)) ++count;
    fates.add(fate_of_evicted(*hold, sessions_, now), *hold, now);
  }
  if (count != 0) claims_.reports().note(caller, "evict", request.name, fates.describe(), now);
  sessions_.send(caller, Commit::stored, fates.answer(request.call, count));
  for (const Claim* hold : holds) {
    if (const Session* holder = sessions_.find(hold->session)) tell(*holder, now);
  }
}

// Returns false for a hold that only its minimum or its grace keeps, since that has no holder left.
bool Evictions::evict_holder(const Session& caller, Claim& hold, GroupTime now) {
  Session* holder = sessions_.find(hold.session);
  if (holder == nullptr && !hold.details->handle) return false;
  if (holder == nullptr) {
    claims_.stop_renewals(hold);
  } else if (mark(*holder, now)) {
    output_.say_of_client(Severity::warning, fmt::format("{} evicted {}, which holds {}", name_of(caller),
                                                         name_of(*holder), quoted(hold.entry->name)));
  }
  claims_.reports().note({Incident::eviction, now, std::string(label_of(hold, sessions_)), hold.entry->name,
                          "by " + escaped(caller.record().label)},
                         Commit::stored);
  return true;
}

void Evictions::evict_for_key(Session& session, GroupTime now) {
  if (session.phase() == Phase::closed) return;
  claims_.watches().remove_all(session.id());
  if (mark(session, now)) {
    output_.say_of_client(Severity::warning,
                          fmt::format("evicted {}: its key was removed, or may do less", name_of(session)));
  }
  tell(session, now);
}

// Returns false if the session was evicted or closed already.
bool Evictions::mark(Session& session, GroupTime now) {
  if (session.phase() == Phase::closed || session.is_evicted()) return false;
  session.mark_evicted();
  journal_.append(session.record());
  claims_.end_waits(session, now);
  return true;
}

void Evictions::tell(const Session& session, GroupTime now) {
  journal_.after(Commit::stored, now, [this, id = session.id()](GroupTime committed) {
    const Session* evicted = sessions_.find(id);
    if (evicted == nullptr) return;
    const std::optional<Route> route = evicted->route();
    if (!route) return;
    sessions_.flush(committed);  // A session that has evicted itself gets its answer first.
    replies_.refuse_session(*route, id, {wire::Code::evicted, "an operator evicted the session"});
  });
}

}  // namespace baton::broker
