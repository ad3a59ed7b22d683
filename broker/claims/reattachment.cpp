#include "broker/claims/reattachment.h"

#include <algorithm>

#include "broker/claims/claim_records.h"
#include "broker/claims/rank.h"
#include "common/base/text.h"

namespace baton::broker {

namespace {

// A permit whose slot was not recorded queues again for one.
bool can_be_granted_again(const Claim* hold) {
  return hold->stored() &&
         (!is_counted(hold->kind) || !hold->details->slots.empty() || hold->details->evicted);
}

}  // namespace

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

// Listed waits are kept until the Attach, which may never come, so they are bounded here too.
void Reattachment::list(Session& session, wire::ListWait&& listed) {
  const std::size_t names = 1 + listed.also.size();
  ListedWaits& own = listed_[session.id()];
  auto refusal = refusal_for(wire::Code::invalid, problem_with_terms(listed.terms, listed.also));
  if (!refusal) refusal = admission_.refusal_of_count(own.names + names, listed_names_ + names);
  if (refusal) return sessions_.send(session, Commit::plain, denial(listed.id, std::move(*refusal)));
  own.names += names;
  listed_names_ += names;
  own.waits.push_back(std::move(listed));
}

std::vector<wire::ListWait> Reattachment::take_listed_waits(wire::SessionId session) {
  const auto own = listed_.extract(session);
  if (own.empty()) return {};
  listed_names_ -= own.mapped().names;
  return std::move(own.mapped().waits);
}

void Reattachment::attach(Session& session, GroupTime now) {
  session.enter(Phase::attached);
  waits_.set_presence(session, Standing::waiting, now);
  for (const wire::ListWait& listed : take_listed_waits(session.id())) resume(session, listed, now);
  std::vector<Claim*> unlisted;
  session.claims.for_each([&](Claim& claim) {
    // A client does not list a hold that it knows to be revoked, though its work may still be stopping.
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

// What the table already has for a listed wait: the same waits, or the holds that they became.
std::vector<Claim*> Reattachment::claims_behind(const Session& session, const wire::ListWait& listed) const {
  std::vector<Claim*> known;
  for (std::size_t part = 0; part <= listed.also.size(); ++part) {
    Claim* claim = session.claims.find(listed.id + part);
    if (claim != nullptr && claim->inherited) known.push_back(claim);
  }
  // A detached wait follows its client to a newer session, but never back to an older one whose list was
  // slow.
  Claim* detached = is_repeatable(listed.terms) ? nullptr : store_.find(listed.terms.handle);
  if (detached != nullptr && detached->session <= session.id() && known.empty()) known.push_back(detached);
  return known;
}

// A rank is exact, while an age is only as good as the network.
GroupTime Reattachment::listed_arrival(const Session& session, const wire::ListWait& listed) const {
  const std::optional<GroupTime> by_rank = arrival_of(listed.rank, group_.record());
  if (by_rank && *by_rank <= session.clock.heard() + std::chrono::seconds(1)) return *by_rank;
  return session.clock.time_of(listed.since);
}

// The parts of an inherited wait are not linked, so any of them may be the one that was dismissed.
std::optional<wire::Denied> Reattachment::dismissal_of(const Session& session,
                                                       const wire::ListWait& listed) const {
  for (std::size_t part = 0; part <= listed.also.size(); ++part) {
    const fact::Dismissed* dismissed = facts_.dismissal_of(session.id(), listed.id + part);
    if (dismissed == nullptr) continue;
    if (dismissed->revoked) return denial_as_revoked(listed.id, listed.terms.name);
    return wire::Denied{listed.id, wire::Code::superseded,
                        "the wait for " + quoted(listed.terms.name) + " was superseded by a newer one"};
  }
  return std::nullopt;
}

void Reattachment::resume(Session& session, const wire::ListWait& listed, GroupTime now) {
  const wire::Acquire request{listed.id, listed.terms, listed.once, listed.also};
  if (is_adoption(listed.terms)) return adoptions_.adopt(session, request, now);
  if (auto denied = dismissal_of(session, listed))
    return sessions_.send(session, Commit::stored, std::move(*denied));

  const std::vector<Claim*> known = claims_behind(session, listed);
  // Its client never heard of the grant that was revoked, and so has nothing to stop.
  if (std::ranges::any_of(known,
                          [](const Claim* claim) { return claim->revoked() && claim->session != 0; })) {
    for (Claim* claim : known) endings_.end(*claim, Ending::cancelled, now);
    return sessions_.send(session, Commit::stored, denial_as_revoked(listed.id, listed.terms.name));
  }
  const bool was_granted =
      known.size() > listed.also.size() && std::ranges::all_of(known, can_be_granted_again);
  // Granting an evicted hold again would restart the TTL that the eviction is letting run out.
  if (was_granted && known.front()->details->evicted)
    return sessions_.send(session, Commit::plain, wire::Denied{listed.id, wire::Code::not_held});
  if (was_granted) return grants_.grant_again(session, listed.id, known, now);
  const bool has_place = !known.empty() && !known.front()->holding();
  GroupTime arrival = has_place ? known.front()->since : listed_arrival(session, listed);
  if (!session.is_inherited() && listed.rank == 0) arrival = acquisitions_.arrival_of_newcomer(arrival, now);
  for (Claim* claim : known) endings_.end(*claim, Ending::relisted, now);
  // A sleeper has no rank and is not mirrored, so an inherited session gets the benefit of the doubt.
  const bool was_admitted = !known.empty() || listed.rank != 0 || session.is_inherited();
  using enum Acquisitions::Seniority;
  acquisitions_.acquire_as_of(arrival, was_admitted ? had_place : newcomer, session, request, now);
}

}  // namespace baton::broker
