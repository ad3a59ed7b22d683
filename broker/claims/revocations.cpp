#include "broker/claims/revocations.h"

#include "common/base/text.h"

namespace baton::broker {

wire::Denied denial_as_revoked(wire::Id id, const std::string& name) {
  return {.id = id,
          .code = wire::Code::deadlock,
          .text = "an operator revoked the wait for " + quoted(name),
          .revoked = true};
}

std::optional<Refusal> Revocations::refusal_of(const wire::Revoke& request) const {
  if (auto refusal = refusal_for(wire::Code::invalid, problem_with_revocation(request))) return refusal;
  if (auto refusal = recovery_.refusal_of_intervention()) return refusal;
  return journal_.storage_refusal();
}

std::vector<Claim*> Revocations::chosen_by(const wire::Revoke& request) const {
  const Entry* entry = table_.find(request.name);
  if (entry == nullptr) return {};
  const bool wants_waits = !request.waiter.empty();
  std::vector<Claim*> claims = claims_of(*entry);
  std::ranges::copy(sleepers_of(*entry), std::back_inserter(claims));
  const std::string& label = wants_waits ? request.waiter : request.holder;
  std::erase_if(claims, [&](const Claim* claim) {
    return claim->ending || claim->holding() == wants_waits ||
           (request.token != 0 && claim->token != request.token) ||
           (!label.empty() && label_of(*claim, sessions_) != label);
  });
  return claims;
}

void Revocations::revoke(Session& caller, const wire::Revoke& request, GroupTime now) {
  if (auto refusal = refusal_of(request))
    return sessions_.send(caller, Commit::plain, failure(request.call, std::move(*refusal)));
  using enum wire::Fate::Kind;
  Fates fates(sessions_);
  const std::vector<Claim*> chosen = chosen_by(request);
  for (Claim* claim : chosen) {
    const std::string label(label_of(*claim, sessions_));
    if (!claim->holding()) {
      fates.add(dismissed, *claim, now);
      revoke_wait(*claim, now);
    } else if (claim->session != 0) {
      revoke_in_session(*claim, now + request.grace);
      fates.add(told, *claim, now);
    } else if (request.force) {
      fates.add(freed, *claim, now);
      claim->details->grace_ends = now;
      endings_.end(*claim, Ending::revoked, now);
    } else {
      const wire::Fate::Kind fate = revoke_outside_session(*claim, now + request.grace, now);
      fates.add(fate, *claim, now);
      if (fate == stays && !claim->revoked()) continue;
    }
    reports_.note({Incident::revocation, now, label, request.name, "by " + escaped(caller.record().label)},
                  Commit::stored);
  }
  if (!fates.empty()) {
    const std::string grace =
        request.grace != Duration{} ? ", with a grace of " + format_span(request.grace) : "";
    reports_.note(caller, "revoke", request.name,
                  fates.describe() + grace + (request.force ? ", by force" : ""), now);
  }
  // Even that nothing matched is true only if this broker is still the primary.
  sessions_.send(caller, fates.empty() ? Commit::mirrored : Commit::stored,
                 fates.answer(request.call, chosen.size()));
}

void Revocations::revoke_wait(Claim& wait, GroupTime now) {
  facts_.dismiss(sessions_.at(wait.session), wait, /*revoked=*/true, now);
  endings_.refuse(wait, denial_as_revoked(0, wait.entry->name), now, Commit::stored);
}

// A second revocation can shorten the grace, and never lengthens it.
void Revocations::revoke_in_session(Claim& hold, GroupTime grace_ends) {
  Session& holder = sessions_.at(hold.session);
  ClaimDetails& details = hold.detailed();
  details.grace_ends = hold.revoked() ? std::min(details.grace_ends, grace_ends) : grace_ends;
  details.min_hold = {};
  details.label = holder.record().label;
  // The lease of a session that has just closed reads as endless.
  const GroupTime lease_ends = std::min(holder.lease.ends(), grace_ends + holder.record().timeout);
  store_.set_end(hold, std::min(hold.ends(), std::max(details.grace_ends, lease_ends)));
  hold.owner = 0;  // It ends by itself, and so is part of no deadlock.
  store_.save(hold);
  // A client that has not attached is told when it does, once its clock is known.
  if (holder.phase() != Phase::listing) return tell(holder, hold);
  holder.has_untold_revocation = true;
}

// Its holder cannot be told, and may go on until the time that it was promised.
wire::Fate::Kind Revocations::revoke_outside_session(Claim& hold, GroupTime grace_ends, GroupTime now) {
  ClaimDetails& details = *hold.details;
  const bool is_kept = hold.since + details.min_hold > now && hold.since + details.min_hold >= hold.ends();
  if (details.handle) {
    details.grace_ends = now;
    store_.stop_renewals(hold);
  } else if (hold.revoked() && !is_kept) {
    // Its session has ended, so only its grace keeps it.
    details.grace_ends = std::min(details.grace_ends, grace_ends);
    store_.set_end(hold, std::min(hold.ends(), details.grace_ends));
    store_.save(hold);
    return wire::Fate::Kind::told;
  }
  return is_kept ? wire::Fate::Kind::stays : wire::Fate::Kind::runs_out;
}

void Revocations::tell(Session& holder, const Claim& hold) {
  const Duration grace = std::min(hold.details->grace_ends, hold.ends()) - holder.clock.heard();
  sessions_.send(holder, Commit::stored,
                 wire::Lost{hold.id, true, holder.clock.newest_stamp(), std::max(grace, Duration{})});
}

}  // namespace baton::broker
