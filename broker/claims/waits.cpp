#include "broker/claims/waits.h"

namespace baton::broker {

void Waits::enqueue(Session& session, Claim& wait, const std::string& name, Standing standing,
                    GroupTime arrival) {
  wait.standing = standing;
  wait.since = arrival;
  session.claims.mark_wait(wait);
  last_arrival_ = std::max(last_arrival_, arrival);
  table_.enqueue(wait, name);
}

void Waits::set_presence(Session& session, Standing standing, GroupTime now) {
  const bool changes = session.presence.standing() != standing;
  session.presence.set(standing, now);
  sessions_.touch(session);
  if (!changes) return;
  for (Claim* wait : session.claims.waits()) {
    if (wait->standing == Standing::sleeping) continue;
    table_.set_standing(*wait, standing, wait->since);
    if (standing == Standing::waiting) deadlocks_.suspect(now);
  }
}

void Waits::wake(Claim& sleeper, GroupTime now) {
  BATON_INVARIANT(sleeper.standing == Standing::sleeping);
  last_arrival_ = next_arrival(now);
  table_.set_standing(sleeper, sessions_.at(sleeper.session).presence.standing(), last_arrival_);
  store_.save(sleeper);
  notices_.add(sleeper, now);
}

void Waits::wake_all(const Entry& entry, GroupTime now) {
  while (entry.waiters && !entry.waiters->sleepers.empty())
    wake(*entry.waiters->sleepers.begin()->second.begin()->second, now);
}

}  // namespace baton::broker
