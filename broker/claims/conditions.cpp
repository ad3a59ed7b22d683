#include "broker/claims/conditions.h"

namespace baton::broker {

// One request releases and sleeps, so no notify can fall in between.
void Conditions::sleep(Session& session, const wire::Sleep& request, GroupTime now) {
  Claim* hold = session.claims.find_hold(request.hold);
  const bool held = hold != nullptr;
  if (held) endings_.end(*hold, Ending::released, now);
  const wire::Acquire acquire{request.id, request.terms};
  // If the hold had been lost, whoever has had the lock since may have notified already.
  if (!held || problem_with_name(request.condition)) {
    return acquisitions_.acquire_as_of(waits_.next_arrival(now), Acquisitions::Seniority::had_place, session,
                                       acquire, now);
  }
  if (!admission_.accept(session, acquire)) return;
  Claim& sleeper = store_.create(session, request.id, request.terms, request.terms.name);
  sleeper.detailed().condition = request.condition;
  waits_.enqueue(session, sleeper, request.terms.name, Standing::sleeping, waits_.next_arrival(now));
}

void Conditions::wake(Session& session, const wire::Wake& request, GroupTime now) {
  Claim* claim = session.claims.find(request.id);
  if (claim == nullptr) return;
  if (claim->standing == Standing::sleeping) return waits_.wake(*claim, now);
  // It has used up a notify, but its client will report a timeout, so the others must look for themselves.
  if (std::exchange(claim->notified, false)) waits_.wake_all(*claim->entry, now);
}

void Conditions::notify(Session& session, const wire::Notify& request, GroupTime now) {
  const Claim* hold = session.claims.find_hold(request.hold);
  if (hold == nullptr || !hold->entry->waiters) return;
  for (const auto& sleepers = hold->entry->waiters->sleepers; sleepers.contains(request.condition);) {
    Claim& sleeper = *sleepers.at(request.condition).begin()->second;
    waits_.wake(sleeper, now);
    // A sleeper whose client is away may be dead, so it does not count as the one that was notified.
    if (request.all || sleeper.standing != Standing::waiting) continue;
    sleeper.notified = true;
    return;
  }
}

}  // namespace baton::broker
