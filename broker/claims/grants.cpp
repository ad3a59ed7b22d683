#include "broker/claims/grants.h"

namespace baton::broker {

// Siblings share a token and one event, so that their client never knows of only some.
void Grants::grant(Session& session, Claim& claim, GroupTime now) {
  BATON_INVARIANT(claim.holding() && claim.token == 0);
  const wire::Token token = tokens_.next();
  const wire::Id id = id_of_wait(claim);
  for (Claim* part = &claim; part->token == 0;) {
    part->token = token;
    session.claims.unmark_wait(*part);
    start_hold(session, *part, now);
    part = std::exchange(part->sibling, part);
  }
  tell(session, id, claim, now);
}

void Grants::grant_again(Session& session, wire::Id id, const std::vector<Claim*>& holds, GroupTime now) {
  for (Claim* hold : holds) start_hold(session, *hold, now);
  tell(session, id, *holds.front(), now);
}

void Grants::start_hold(Session& session, Claim& hold, GroupTime now) {
  hold.since = now;
  hold.inherited = false;
  if (hold.details && hold.details->ttl != Duration{}) store_.set_end(hold, now + hold.details->ttl);
  if (hold.stored()) {
    hold.details->label = session.record().label;
    if (hold.details->handle) store_.detach(hold);
  }
  store_.save(hold);
}

void Grants::tell(Session& session, wire::Id id, const Claim& hold, GroupTime now) {
  sessions_.send(session, commit_for(hold),
                 wire::Granted{id, hold.token, session.clock.newest_stamp(), now - session.clock.heard(),
                               now < group_.record().young_until});
}

}  // namespace baton::broker
