// Conditions. A sleeper is a wait that has not yet joined its queue, so a notify wakes no client: it only
// moves the wait. Sleepers are not mirrored, and a new epoch has their clients list them as plain waits.
#include "broker/primary/claims.h"
#include "common/validate.h"

namespace baton::broker {

// One request releases and sleeps, so no notify can fall in between.
void Claims::apply(Session& session, const wire::Sleep& request) {
  Claim* hold = find(session, request.hold);
  const bool held = hold != nullptr && hold->holding();
  if (held) release(session, 0, hold, false);
  const wire::Acquire acquire{request.id, request.terms};
  // Whoever has had the lock since may have notified already.
  if (!held || !problem_with_name(request.condition).empty()) return apply(session, acquire);
  if (!admit(session, acquire)) return;
  Claim& sleeper = create(session, request.id, request.terms);
  sleeper.detailed().condition = request.condition;
  sleeper.since = next_arrival();
  sleeper.standing = Standing::sleeping;
  enqueue(&session, sleeper, request.terms.name);
}

void Claims::apply(Session& session, const wire::Wake& request) {
  Claim* claim = find(session, request.id);
  if (claim == nullptr) return;
  if (claim->standing == Standing::sleeping) return wake(*claim);
  // It has used up a notify, but will report a timeout.
  if (std::exchange(claim->notified, false)) wake_all(*claim->entry);
}

void Claims::apply(Session& session, const wire::Notify& request) {
  const Claim* hold = find(session, request.hold);
  if (hold == nullptr || !hold->holding() || !hold->entry->waiters) return;
  for (const auto& sleepers = hold->entry->waiters->sleepers; sleepers.contains(request.condition);) {
    Claim& sleeper = *sleepers.at(request.condition).begin()->second;
    wake(sleeper);
    // One whose client is away may be dead, so it does not count as the one.
    if (request.all || sleeper.standing != Standing::waiting) continue;
    sleeper.notified = true;
    return;
  }
}

void Claims::wake(Claim& sleeper) {
  Session& session = *sessions_.find(sleeper.session);
  last_arrival_ = next_arrival();
  table_.set_standing(sleeper, session.standing, last_arrival_);
  journal(sleeper);
  announce_later(session, sleeper);
}

void Claims::wake_all(const Entry& entry) {
  while (entry.waiters && !entry.waiters->sleepers.empty())
    wake(*entry.waiters->sleepers.begin()->second.begin()->second);
}

}  // namespace baton::broker
