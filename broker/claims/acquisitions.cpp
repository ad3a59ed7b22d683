#include "broker/claims/acquisitions.h"

namespace baton::broker {
namespace {

// A hold that its client has yet to list may turn out to be over.
bool is_surely_full(const Entry* entry, Kind kind) {
  return entry != nullptr && !has_room(*entry, kind) && !entry->first_holder->inherited;
}

}  // namespace

void Acquisitions::acquire_as_of(GroupTime arrival, Session& session, const wire::Acquire& request,
                                 GroupTime now) {
  if (!admission_.accept(session, request)) return;
  Claim& claim = store_.create(session, request.id, request.terms);
  const std::string& name = request.terms.name;
  const bool can_decide_now =
      grants_.are_possible() && session.presence.standing() == Standing::waiting && request.also.empty();
  if (can_decide_now && table_.try_hold(claim, name)) {
    tally_.granted_at_once();
    return grants_.grant(session, claim, now);
  }
  if (request.once && (can_decide_now || is_surely_full(table_.find(name), claim.kind))) {
    store_.discard(claim);
    tally_.refused_as_busy();
    return sessions_.send(session, Commit::plain, wire::Denied{request.id, wire::Code::busy});
  }
  enqueue(session, claim, request, arrival, now);
}

void Acquisitions::enqueue(Session& session, Claim& first, const wire::Acquire& request, GroupTime arrival,
                           GroupTime now) {
  for (std::size_t index = 0; index <= request.also.size(); ++index) {
    Claim& part = index == 0 ? first : store_.create(session, request.id + index, request.terms);
    std::swap(part.sibling, first.sibling);
    part.once = request.once;
    waits_.enqueue(session, part, name_of(request, index), session.presence.standing(), arrival);
    store_.save(part);
  }
  if (request.once) {
    unanswered_tries_.emplace_back(session.id(), first.id);
  } else {
    notices_.add(first, now);
  }
}

void Acquisitions::grant_all(GroupTime now) {
  while (grants_.are_possible()) {
    if (Claim* next = table_.grant_next()) {
      if (next->owner != 0 && next->since + reply_delay <= now) deadlocks_.suspect(now);
      tally_.granted_from_queue(*next, now);
      grants_.grant(sessions_.at(next->session), *next, now);
    } else if (!unanswered_tries_.empty()) {
      refuse_tries(now);
    } else {
      break;
    }
  }
}

void Acquisitions::refuse_tries(GroupTime now) {
  for (const auto& [session_id, id] : std::exchange(unanswered_tries_, {})) {
    Session* session = sessions_.find(session_id);
    Claim* claim = session == nullptr ? nullptr : session->claims.find(id);
    if (claim == nullptr || claim->holding() || !claim->once) continue;
    tally_.refused_as_busy();
    refuse(*session, *claim, {wire::Code::busy}, now);
  }
}

void Acquisitions::refuse(Session& session, Claim& wait, Refusal refusal, GroupTime now) {
  const wire::Id id = id_of_wait(wait);
  endings_.end(wait, Ending::refused, now);
  sessions_.send(session, Commit::plain, denial(id, std::move(refusal)));
}

}  // namespace baton::broker
