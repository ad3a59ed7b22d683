#include "broker/claims/acquisitions.h"

namespace baton::broker {
namespace {

// A hold that its client has yet to list may turn out to be over.
bool is_surely_full(const Entry* entry, Kind kind) {
  return entry != nullptr && !has_room(*entry, kind) && !entry->first_holder->inherited;
}

}  // namespace

void Acquisitions::acquire_as_of(GroupTime arrival, Seniority seniority, Session& session,
                                 const wire::Acquire& request, GroupTime now) {
  if (Claim* original = is_repeatable(request.terms) ? repeats_.original_of(session, request) : nullptr) {
    if (original->holding()) return repeats_.grant_again(session, request, *original, now);
    arrival = std::min(arrival, repeats_.displace(*original, now));
    seniority = Seniority::had_place;
  }
  if (!admission_.accept(session, request)) return;
  const std::string& name = request.terms.name;
  Claim& claim = store_.create(session, request.id, request.terms, name);
  const bool can_decide_now = grants_.are_possible() && session.presence.standing() == Standing::waiting &&
                              request.also.empty() && pass_.is_simple(claim, name);
  if (can_decide_now && table_.try_hold(claim, name)) {
    claim.since = seniority == Seniority::had_place ? arrival : now;
    claim.since < now ? tally_.granted_from_queue(claim, now) : tally_.granted_at_once();
    return grants_.grant(session, claim, now);
  }
  const FactRecord* pause = pauses_.over(request);
  if (request.once && (can_decide_now || pause != nullptr || is_surely_full(table_.find(name), claim.kind))) {
    store_.discard(claim);
    tally_.refused_as_busy();
    return sessions_.send(session, Commit::plain, denial_as_busy(request.id, pause));
  }
  enqueue(session, claim, request, arrival, now);
  if (seniority == Seniority::newcomer) pass_.add_newcomer(session, request.id);
}

void Acquisitions::enqueue(Session& session, Claim& first, const wire::Acquire& request, GroupTime arrival,
                           GroupTime now) {
  if (is_ahead(arrival, now)) after_places_ahead_ = std::max(after_places_ahead_, arrival + Duration(1));
  for (std::size_t index = 0; index <= request.also.size(); ++index) {
    const std::string& name = name_of(request, index);
    Claim& part = index == 0 ? first : store_.create(session, request.id + index, request.terms, name);
    std::swap(part.sibling, first.sibling);
    part.once = request.once;
    waits_.enqueue(session, part, name, session.presence.standing(), arrival);
    store_.save(part);
  }
  if (request.once) {
    pass_.add_try(first);
  } else {
    notices_.add(first, now);
  }
}

}  // namespace baton::broker
