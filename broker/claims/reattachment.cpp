#include "broker/claims/reattachment.h"

#include <algorithm>

#include "broker/claims/claim_records.h"

namespace baton::broker {

void Reattachment::inherit(const ClaimRecord& record, GroupTime now) {
  store_.reserve_key(record.key);
  Session* session = sessions_.find(record.session);
  if (session == nullptr && !record.stored) return;
  Claim& claim = store_.recreate(session, record);
  claim.inherited = session != nullptr;
  // A wait counts as away until its client has listed it, so that it is not granted.
  if (record.token == 0 && session != nullptr) {
    waits_.enqueue(*session, claim, record.terms.name, Standing::away, record.since);
    return store_.index(claim);
  }
  table_.restore_hold(claim, record.terms.name);
  if (is_counted(claim.kind)) slots_.restore(claim, slots_in(record));
  store_.index(claim);
  if (record.ends != GroupTime{}) store_.set_end(claim, record.ends);
  if (claim.revoked() && session != nullptr) session->has_untold_revocation = true;
  if (claim.session != record.session) endings_.end(claim, Ending::orphaned, now);
}

void Reattachment::list(Session& session, const wire::ListHold& listed, GroupTime now) {
  Claim* hold = session.claims.find(listed.id);
  if (hold != nullptr && !hold->holding()) endings_.end(*std::exchange(hold, nullptr), Ending::relisted, now);
  if (hold != nullptr) {
    reconcile(*hold, listed);
  } else if (may_restore(session, listed)) {
    hold = &restore(session, listed);
  } else {
    return sessions_.send(session, Commit::plain, wire::Lost{listed.id});
  }
  hold->inherited = false;
  // Its holder is using those that it lists, whatever the mirror says.
  if (is_counted(hold->kind) && (!listed.slots.empty() || recovery_.is_running()))
    slots_.restore(*hold, listed.slots);
  if (!hold->revoked()) reconcile_ttl(*hold, listed.ttl_left, now);
  store_.save(*hold);
}

// Outside a recovery the table is whole, so a hold that it lacks has ended, and the lock may have passed on
// while the list was on its way. The same goes for a hold that would have been stored.
bool Reattachment::may_restore(const Session& session, const wire::ListHold& listed) const {
  return recovery_.is_running() && session.is_inherited() && tokens_.is_from_earlier_epoch(listed.token) &&
         !problem_with_terms(listed.terms) && !is_stored(listed.terms) && !listed.terms.job->is_throttle &&
         session.claims.weight() < limits::claims_per_session;
}

Claim& Reattachment::restore(Session& session, const wire::ListHold& listed) {
  Claim& hold = store_.create(session, listed.id, listed.terms, listed.terms.name);
  hold.token = listed.token;
  hold.since = session.clock.time_of(listed.since);
  if (hold.details) hold.details->arrived = hold.since;
  table_.restore_hold(hold, listed.terms.name);
  return hold;
}

// The mirror may have missed a change of mode or token, or have one whose news never reached the client.
void Reattachment::reconcile(Claim& hold, const wire::ListHold& listed) {
  if (tokens_.is_from_earlier_epoch(listed.token)) hold.token = listed.token;
  if (hold.kind.mode == Mode::permit) return;
  const bool may_be_exclusive = recovery_.is_running() || hold.kind.mode == Mode::exclusive;
  table_.set_kind(hold, {may_be_exclusive && !listed.terms.shared ? Mode::exclusive : Mode::shared});
}

// Of the mirror's end and the client's, the later one wins.
void Reattachment::reconcile_ttl(Claim& hold, Duration ttl_left, GroupTime now) {
  if (ttl_left <= Duration{}) return store_.set_end(hold, group_never);
  const GroupTime ends = now + std::min(ttl_left, 2 * limits::longest_ttl);
  if (hold.ends() == group_never || hold.ends() < ends) store_.set_end(hold, ends);
}

void Reattachment::attach(Session& session, GroupTime now) {
  session.enter(Phase::attached);
  if (session.is_inherited()) --lists_awaited_;
  waits_.set_presence(session, Standing::waiting, now);
  listed_waits_.resume_all(session, now);
  std::vector<Claim*> unlisted;
  session.claims.for_each([&](Claim& claim) {
    // A client need not list a hold that was revoked, though its work may still be stopping.
    if (claim.revoked()) {
      claim.inherited = false;
      revocations_.tell(session, claim);
    } else if (claim.inherited) {
      unlisted.push_back(&claim);
    }
  });
  for (Claim* claim : unlisted) endings_.end(*claim, Ending::unlisted, now);
  recovery_.account_for(session.id(), now);
}

}  // namespace baton::broker
