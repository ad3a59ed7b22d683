#include "broker/claims/holds.h"

namespace baton::broker {

// A repeat that comes after its hold has ended gets a new one, which the old one's holder must not reach.
Claim* Holds::find(const Secret& handle, wire::Token token) const {
  Claim* claim = store_.find(handle);
  return claim != nullptr && claim->repeatable() && claim->token != token ? nullptr : claim;
}

void Holds::release(Session& session, const wire::Release& request, GroupTime now) {
  Claim* claim = session.claims.find(request.id);
  end(session, request.call, claim, request.lost ? Ending::given_up : Ending::released, now);
}

void Holds::release(Session& session, const wire::ReleaseDetached& request, GroupTime now) {
  end(session, request.call, find(request.handle, request.token),
      request.unused ? Ending::cancelled : Ending::released, now);
}

// A grant may have crossed the cancel on the way, so this ends a hold too. An adopted one has been used
// before, and so keeps its minimum.
void Holds::cancel(Session& session, const wire::Cancel& request, GroupTime now) {
  Claim* claim = session.claims.find(request.id);
  if (claim == nullptr) return;
  const bool is_adopted = claim->job() != nullptr && claim->job()->adopts;
  endings_.end(*claim, is_adopted ? Ending::released : Ending::cancelled, now);
}

void Holds::end(Session& session, wire::Id call, Claim* claim, Ending reason, GroupTime now) {
  if (claim == nullptr) {
    if (call != 0) answer_not_held(session, call);
    return;
  }
  const Commit commit = commit_for(*claim);
  endings_.end(*claim, reason, now);
  if (call != 0) sessions_.send(session, commit, wire::Done{call});
}

void Holds::renew(Session& session, const wire::Renew& request, GroupTime now) {
  extend(session, request.call, session.claims.find(request.id), request.ttl, now, now);
}

void Holds::renew(Session& session, const wire::RenewDetached& request, GroupTime now) {
  Claim* hold = find(request.handle, request.token);
  if (hold == nullptr || !admission_.may_continue(*hold, now)) return answer_not_held(session, request.call);
  extend(session, request.call, hold, request.ttl == Duration{} ? hold->details->ttl : request.ttl,
         request.only_extends ? hold->ends() : now, now);
}

void Holds::extend(Session& session, wire::Id call, Claim* hold, Duration ttl, GroupTime earliest_end,
                   GroupTime now) {
  if (hold == nullptr || !hold->holding() || session.is_evicted()) return answer_not_held(session, call);
  if (hold->revoked()) return refuse_as_revoked(session, call);
  if (auto refusal = admission_.refusal_of_renewal(*hold, ttl))
    return sessions_.send(session, Commit::plain, failure(call, std::move(*refusal)));
  store_.set_end(*hold, std::max(now + ttl, earliest_end));
  hold->detailed().ttl = ttl;
  store_.save(*hold);
  sessions_.send(
      session, commit_for(*hold),
      wire::Done{.call = call, .count = hold->session == 0 ? static_cast<std::uint64_t>(ttl.count()) : 0});
}

// An upgrade never waits, since two readers that both did would wait for each other.
void Holds::convert(Session& session, const wire::Convert& request) {
  Claim* hold = session.claims.find_hold(request.id);
  if (hold == nullptr || hold->kind.mode == Mode::permit || session.is_evicted())
    return sessions_.send(session, Commit::plain, wire::Done{request.call, wire::Code::not_held});
  if (hold->revoked()) return refuse_as_revoked(session, request.call);
  if (!request.shared && (hold->entry->holders > 1 || !grants_.are_possible()))
    return sessions_.send(session, Commit::plain, wire::Done{request.call, wire::Code::busy});
  // A writer needs a new token, because readers that have come and gone since its grant had greater ones.
  if (!request.shared) hold->token = tokens_.next();
  table_.set_kind(*hold, {request.shared ? Mode::shared : Mode::exclusive});
  store_.save(*hold);
  sessions_.send(session, commit_for(*hold), wire::Done{.call = request.call, .count = hold->token});
}

void Holds::raise_token(Session& session, const wire::Raise& request) {
  Claim* hold = session.claims.find_hold(request.id);
  if (hold == nullptr || hold->stored()) return answer_not_held(session, request.call);
  const std::optional<Commit> commit = tokens_.raise_to(request.token);
  if (!commit) {
    return sessions_.send(
        session, Commit::plain,
        wire::Done{request.call, wire::Code::invalid,
                   "another broker's tokens are too high for this one: check its wall clock, and wipe it"});
  }
  hold->token = request.token;
  store_.save(*hold);
  sessions_.send(session, *commit, wire::Done{request.call});
}

// Its client keeps the hold until it has the answer, so no other can run in between.
void Holds::mark_done(Session& session, const wire::MarkDone& request, GroupTime now) {
  const Claim* hold = session.claims.find_hold(request.id);
  if (hold == nullptr) return answer_not_held(session, request.call);
  const wire::JobTerms* job = hold->job();
  if (job == nullptr || job->once_key.empty() || hold->kind.mode != Mode::exclusive) {
    return sessions_.send(session, Commit::plain,
                          wire::Done{request.call, wire::Code::invalid,
                                     "only an exclusive hold that runs once can be marked done"});
  }
  const std::string& name = hold->entry->name;
  facts_.put({facts_.success_of(name, job->once_key), name, fact::Succeeded{job->once_key},
              now + job->remember, session.record().key});
  sessions_.send(session, Commit::stored, wire::Done{request.call});
}

// The answer must not overtake the news of the revocation, which has the grace period.
void Holds::refuse_as_revoked(Session& session, wire::Id call) {
  sessions_.send(session, Commit::stored, wire::Done{call, wire::Code::not_held});
}

// A deposed primary could be wrong about this, so the answer waits for the standbys.
void Holds::answer_not_held(Session& session, wire::Id call) {
  sessions_.send(session, Commit::mirrored, wire::Done{call, wire::Code::not_held});
}

}  // namespace baton::broker
