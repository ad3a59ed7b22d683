#include "broker/claims/adoptions.h"

namespace baton::broker {
namespace {

// A deposed primary could be wrong that a hold has ended.
Commit commit_for(const Refusal& refusal) {
  return refusal.code == wire::Code::not_held ? Commit::mirrored : Commit::plain;
}

}  // namespace

std::optional<Refusal> Adoptions::refusal_of(const Session& session, const wire::Acquire& request,
                                             const Claim* hold, GroupTime now) const {
  if (auto refusal = refusal_for(wire::Code::invalid, problem_with_terms(request.terms, request.also)))
    return refusal;
  if (session.claims.find(request.id) != nullptr)
    return Refusal{wire::Code::invalid, "this id is in use: give each acquire a new one"};
  if (hold == nullptr || !hold->holding() || !admission_.may_continue(*hold, now))
    return Refusal{wire::Code::not_held};
  if (hold->repeatable())
    return Refusal{wire::Code::invalid,
                   "a hold that was asked for with an Idempotency-Key cannot be adopted"};
  if (auto refusal = admission_.refusal_of_count(session.claims.weight() + hold->kind.units, 0))
    return refusal;
  return journal_.storage_refusal();
}

void Adoptions::adopt(Session& session, const wire::Acquire& request, GroupTime now) {
  if (session.is_evicted()) return;
  if (auto refusal = admission_.refusal_of_adoption(now))
    return sessions_.send(session, Commit::plain, denial(request.id, std::move(*refusal)));
  // An earlier epoch may have stored the adoption, and lost only its answer.
  if (Claim* own = session.claims.find_hold(request.id); own != nullptr && own->inherited && own->stored()) {
    if (own->revoked()) {
      endings_.end(*own, Ending::cancelled, now);
      return sessions_.send(session, Commit::stored, wire::Denied{request.id, wire::Code::not_held});
    }
    own->inherited = false;
    own->details->preempted = false;  // Its client did not know of the hold, and must be told again.
    store_.save(*own);
    return grants_.tell_adopter(session, *own, now);
  }

  Claim* hold = store_.find(request.terms.handle);
  if (auto refusal = refusal_of(session, request, hold, now))
    return sessions_.send(session, commit_for(*refusal), denial(request.id, *refusal));
  store_.adopt(*hold, session, request.id);
  store_.set_end(*hold, group_never);
  hold->owner = 0;
  ClaimDetails& details = *hold->details;
  details.ttl = {};
  details.label = session.record().label;
  details.revision = std::max(details.revision, request.terms.revision);
  details.job.edit().adopts = true;
  details.job.edit().label.clear();
  store_.save(*hold);
  grants_.tell_adopter(session, *hold, now);
}

std::optional<Refusal> Adoptions::refusal_of(const Session& session, const wire::Detach& request,
                                             const Claim* hold) const {
  if (hold == nullptr || session.is_evicted() || hold->revoked() ||
      (hold->details && hold->details->preempted))
    return Refusal{wire::Code::not_held};
  if (!request.handle)
    return Refusal{wire::Code::invalid, "a detached hold needs a handle of 16 random bytes"};
  if (hold->job() != nullptr && !hold->job()->once_key.empty())
    return Refusal{wire::Code::invalid, "a hold that runs once cannot be detached"};
  if (auto refusal = admission_.refusal_of_renewal(*hold, request.ttl)) return refusal;
  return journal_.storage_refusal();
}

void Adoptions::detach(Session& session, const wire::Detach& request, GroupTime now) {
  Claim* hold = session.claims.find_hold(request.id);
  if (store_.find(request.handle) != nullptr) {
    // An earlier epoch stored it. The client could not know, so its list may have brought back a copy.
    if (hold != nullptr) endings_.end(*hold, Ending::relisted, now);
    return sessions_.send(session, Commit::stored, wire::Done{request.call});
  }
  if (auto refusal = refusal_of(session, request, hold))
    return sessions_.send(session, commit_for(*refusal), failure(request.call, *refusal));

  store_.give_handle(*hold, request.handle);
  store_.set_end(*hold, now + request.ttl);
  hold->owner = 0;
  ClaimDetails& details = *hold->details;
  details.ttl = request.ttl;
  details.label = session.record().label;
  if (details.job) details.job.edit().adopts = false;
  store_.detach(*hold);
  store_.save(*hold);
  sessions_.send(session, Commit::stored, wire::Done{request.call});
}

}  // namespace baton::broker
