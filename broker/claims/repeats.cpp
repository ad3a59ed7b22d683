#include "broker/claims/repeats.h"

namespace baton::broker {

Claim* Repeats::original_of(const Session& session, const wire::Acquire& request) const {
  Claim* claim = store_.find(request.terms.handle);
  const bool is_same = claim != nullptr && claim->repeatable() && claim->entry->name == request.terms.name &&
                       !session.is_evicted() && !problem_with_terms(request.terms, request.also);
  return is_same ? claim : nullptr;
}

// The first answer may have been delivered too, so the hold must last for as long as either says.
void Repeats::grant_again(Session& session, const wire::Acquire& request, Claim& hold, GroupTime now) {
  const Kind asked = kind_of(request.terms, hold.kind.limit);
  std::optional<Refusal> refusal = admission_.refusal_of_renewal(hold, request.terms.ttl);
  if (asked.mode != hold.kind.mode || asked.units != hold.kind.units)
    refusal = {wire::Code::invalid, "this repeats an acquire of another kind: use a new Idempotency-Key"};
  if (!admission_.may_continue(hold, now)) refusal = {wire::Code::not_held, {}};
  if (refusal) return sessions_.send(session, Commit::plain, denial(request.id, std::move(*refusal)));
  store_.set_end(hold, std::max(hold.ends(), now + request.terms.ttl));
  store_.save(hold);
  grants_.tell_again(session, request.id, hold, now);
}

GroupTime Repeats::displace(Claim& wait, GroupTime now) {
  const GroupTime arrival = wait.since;
  sessions_.send(
      sessions_.at(wait.session), Commit::plain,
      wire::Denied{wait.id, wire::Code::superseded, "a repeat of this request has taken its place"});
  endings_.end(wait, Ending::relisted, now);
  return arrival;
}

}  // namespace baton::broker
