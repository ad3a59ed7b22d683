#include "broker/claims/grants.h"

#include "broker/claims/claim_records.h"

namespace baton::broker {

namespace {

// The slots of a wait's names go in the order of their ids.
void add_slots(const Claim& hold, std::size_t part, wire::Granted& granted) {
  if (!is_counted(hold.kind)) return;
  wire::Slots& slots = granted.details.edit().slots;
  const std::size_t first = part * hold.kind.units;
  slots.resize(std::max(slots.size(), first + hold.kind.units));
  std::ranges::copy(hold.details->slots, slots.begin() + static_cast<std::ptrdiff_t>(first));
}

}  // namespace

// Siblings share a token and one event, so that their client never knows of only some.
void Grants::grant(Session& session, Claim& claim, GroupTime now) {
  BATON_INVARIANT(claim.holding() && claim.token == 0);
  wire::Granted granted{id_of_wait(claim), tokens_.next()};
  const std::vector<Rates::Use> rates = rates_.uses_of(claim);
  for (Claim* part = &claim; part->token == 0;) {
    part->token = granted.token;
    if (part->details) part->details->arrived = part->since;
    part->waited = std::max(now - part->since, Duration{});
    if (part->waited >= Chronicle::noted_wait) chronicle_.granted(*part, now);
    session.claims.unmark_wait(*part);
    if (is_counted(part->kind)) slots_.take(*part);
    add_slots(*part, part->id - granted.id, granted);
    start_hold(session, *part, now);
    part = std::exchange(part->sibling, part);
  }
  // Those that it superseded must be on disk first, or one could come back in a new epoch and run after it.
  Commit commit = Contenders::contends(claim) ? Commit::stored : commit_for(claim);
  if (!rates.empty()) commit = rates_.count(rates, commit, session, now);
  tell(session, commit, std::move(granted), now);
}

void Grants::grant_again(Session& session, wire::Id id, const std::vector<Claim*>& holds, GroupTime now) {
  wire::Granted granted{id, holds.front()->token};
  for (std::size_t part = 0; part < holds.size(); ++part) {
    add_slots(*holds[part], part, granted);
    holds[part]->details->preempted = false;  // Its client did not know of the hold, and must be told again.
    start_hold(session, *holds[part], now);
  }
  tell(session, Commit::stored, std::move(granted), now);
}

void Grants::tell_again(Session& session, wire::Id id, const Claim& hold, GroupTime now) {
  wire::Granted granted{id, hold.token};
  add_slots(hold, 0, granted);
  tell(session, Commit::stored, std::move(granted), now);
}

void Grants::give_turn(Session& session, const Claim& wait, GroupTime now) {
  const Commit commit = rates_.count(rates_.uses_of(wait), Commit::plain, session, now);
  tell(session, commit, {wait.id, tokens_.next()}, now);
}

void Grants::tell_adopter(Session& session, const Claim& hold, GroupTime now) {
  tell(session, Commit::stored,
       {.id = hold.id,
        .token = hold.token,
        .details = wire::GrantDetails{hold.details->slots, terms_of(hold)}},
       now);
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

void Grants::tell(Session& session, Commit commit, wire::Granted granted, GroupTime now) {
  granted.heard = session.clock.newest_stamp();
  granted.after = now - session.clock.heard();
  granted.young = now < group_.record().young_until;
  sessions_.send(session, commit, std::move(granted));
}

}  // namespace baton::broker
