#include "broker/claims/listed_waits.h"

#include <algorithm>

#include "broker/claims/rank.h"
#include "broker/claims/revocations.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

// A permit whose slot was not recorded queues again for one.
bool can_be_granted_again(const Claim* hold) {
  return hold->stored() &&
         (!is_counted(hold->kind) || !hold->details->slots.empty() || hold->details->evicted);
}

}  // namespace

// Listed waits are kept until the Attach, which may never come, so they are bounded here too.
void ListedWaits::add(Session& session, wire::ListWait&& listed) {
  const std::size_t names = 1 + listed.also.size();
  Listed& own = listed_[session.id()];
  auto refusal = refusal_for(wire::Code::invalid, problem_with_terms(listed.terms, listed.also));
  if (!refusal) refusal = admission_.refusal_of_count(own.names + names, listed_names_ + names);
  if (refusal) return sessions_.send(session, Commit::plain, denial(listed.id, std::move(*refusal)));
  own.names += names;
  listed_names_ += names;
  own.waits.push_back(std::move(listed));
}

std::vector<wire::ListWait> ListedWaits::take(wire::SessionId session) {
  const auto own = listed_.extract(session);
  if (own.empty()) return {};
  listed_names_ -= own.mapped().names;
  return std::move(own.mapped().waits);
}

void ListedWaits::resume_all(Session& session, GroupTime now) {
  for (const wire::ListWait& listed : take(session.id())) resume(session, listed, now);
}

// What the table already has for a listed wait: the same waits, or the holds that they became.
std::vector<Claim*> ListedWaits::claims_behind(const Session& session, const wire::ListWait& listed) const {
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
GroupTime ListedWaits::listed_arrival(const Session& session, const wire::ListWait& listed) const {
  const std::optional<GroupTime> by_rank = arrival_of(listed.rank, group_.record());
  if (by_rank && *by_rank <= session.clock.heard() + std::chrono::seconds(1)) return *by_rank;
  return session.clock.time_of(listed.since);
}

// The parts of an inherited wait are not linked, so any of them may be the one that was dismissed.
std::optional<wire::Denied> ListedWaits::dismissal_of(const Session& session,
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

void ListedWaits::resume(Session& session, const wire::ListWait& listed, GroupTime now) {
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
  if (was_granted && admission_.may_tell_of(*known.front(), now))
    return grants_.grant_again(session, listed.id, known, now);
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
