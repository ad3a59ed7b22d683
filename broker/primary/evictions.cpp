#include "broker/primary/evictions.h"

#include <fmt/core.h>

#include "broker/claims/listing.h"
#include "common/base/text.h"

namespace baton::broker {

std::optional<Refusal> Evictions::refusal_of(const wire::Evict& request) const {
  if (claims_.recovery().is_running())
    return Refusal{wire::Code::not_ready,
                   "the broker is recovering, and may not know the holder yet: try again shortly"};
  if (auto refusal = refusal_for(wire::Code::invalid, problem_with_name(request.name))) return refusal;
  return journal_.storage_refusal();
}

void Evictions::evict_holders(Session& caller, const wire::Evict& request, GroupTime now) {
  if (auto refusal = refusal_of(request))
    return sessions_.send(caller, Commit::plain, failure(request.call, std::move(*refusal)));
  const Entry* entry = claims_.table().find(request.name);
  std::vector<Claim*> holds = entry != nullptr ? holders_of(*entry) : std::vector<Claim*>{};
  std::erase_if(holds, [](const Claim* hold) { return hold->ending; });
  for (Claim* hold : holds) {
    tally_.note(Incident::eviction, now, label_of(*hold, sessions_), request.name,
                "by " + escaped(caller.record().label));
    Session* holder = sessions_.find(hold->session);
    if (holder == nullptr) {
      claims_.stop_renewals(*hold);
    } else if (mark(*holder, now)) {
      output_.say_of_client(Severity::warning, fmt::format("{} evicted {}, which holds {}", name_of(caller),
                                                           name_of(*holder), quoted(request.name)));
    }
  }
  sessions_.send(caller, Commit::stored, wire::Done{.call = request.call, .count = holds.size()});
  for (const Claim* hold : holds) {
    if (const Session* holder = sessions_.find(hold->session)) tell(*holder, now);
  }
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
