#include "broker/claims/endings.h"

#include "broker/claims/listing.h"

namespace baton::broker {
namespace {

struct Consequences {
  bool keeps_minimum = false;
  bool wakes_sleepers =
      false;  // The holder may have changed what they wait for, and not lived to notify them.
  Commit commit = Commit::plain;
};

Consequences consequences_of(Ending reason) {
  switch (reason) {
    case Ending::released:
      return {.keeps_minimum = true};
    case Ending::given_up:
    case Ending::session_ended:
    case Ending::unlisted:
    case Ending::orphaned:
      return {.keeps_minimum = true, .wakes_sleepers = true};
    case Ending::time_up:
      // A deposed primary must not give away the lock of a holder that has renewed it with the new one.
      return {.keeps_minimum = true, .wakes_sleepers = true, .commit = Commit::mirrored};
    case Ending::revoked:
      return {.wakes_sleepers = true};
    case Ending::cancelled:
    case Ending::relisted:
    case Ending::refused:
    case Ending::served:
      return {};
  }
  BATON_UNREACHABLE();
}

// A client counts a TTL as over a little before the broker does.
bool is_nearly_up(const Claim& hold, GroupTime now) {
  return hold.ends() != group_never && hold.ends() - now <= hold.details->ttl / 20 + std::chrono::seconds(1);
}

}  // namespace

void Endings::end(Claim& claim, Ending reason, GroupTime now) {
  BATON_INVARIANT(!claim.ending);
  if (!claim.holding()) return end_wait(claim, reason, now);
  const Consequences then = consequences_of(reason);
  const wire::Cause cause = cause_of(claim, reason, now);
  if (then.wakes_sleepers) waits_.wake_all(*claim.entry, now);
  // Only its holder's word cuts a revoked hold's grace short. A session that left has given that.
  const bool is_unconfirmed = reason == Ending::orphaned ||
                              (reason == Ending::session_ended && !sessions_.at(claim.session).has_left);
  if (claim.revoked() && is_unconfirmed && now < std::min(claim.details->grace_ends, claim.ends()))
    return stay_for(claim, cause, std::min(claim.details->grace_ends, claim.ends()));
  const Duration minimum = then.keeps_minimum && claim.details ? claim.details->min_hold : Duration{};
  if (minimum != Duration{} && now < claim.since + minimum)
    return stay_for(claim, cause, claim.since + minimum);
  const Commit commit = std::max(then.commit, commit_for(claim));
  if (reason != Ending::relisted) record(claim, cause, commit, now);
  remove(claim, commit, now);
}

// A wait that is listed again goes on. One whose session has expired may go on too, at another primary.
void Endings::end_wait(Claim& wait, Ending reason, GroupTime now) {
  for (bool is_last = false; !is_last;) {
    Claim& part = *wait.sibling;
    is_last = &part == &wait;
    if (reason != Ending::served && reason != Ending::relisted && !part.once &&
        part.standing != Standing::sleeping && part.entry != nullptr) {
      journal_.after(
          reason == Ending::session_ended ? Commit::mirrored : Commit::plain,
          [this, now, is_last, name = part.entry->name, hash = part.entry->name_hash, since = part.since] {
            tally_.abandoned({name, hash, now - since, is_last}, now);
          });
    }
    remove(part, Commit::plain, now);
  }
}

wire::Cause Endings::cause_of(const Claim& hold, Ending reason, GroupTime now) const {
  using enum wire::Cause;
  const ClaimDetails* details = hold.details.get();
  const Session* session = hold.session != 0 ? &sessions_.at(hold.session) : nullptr;
  if (hold.revoked()) return revoked;
  if (details != nullptr && details->preempted) return preempted;
  if (session != nullptr ? session->is_evicted() : details->evicted) return evicted;
  switch (reason) {
    case Ending::time_up:
      return session != nullptr || details->handle ? ttl : details->cause;
    case Ending::given_up:
      return is_nearly_up(hold, now) ? ttl : expired;
    case Ending::session_ended:
      return sessions_.at(hold.session).has_left ? released : expired;
    default:
      return reason == Ending::orphaned ? expired : released;
  }
}

// A client's own word is true whether or not it commits.
void Endings::record(const Claim& hold, wire::Cause cause, Commit commit, GroupTime now) {
  const Duration held = now - hold.since;
  const std::string_view key =
      hold.session != 0 ? sessions_.at(hold.session).record().key : hold.details->key_name;
  if (commit == Commit::plain) {
    tally_.held_for(held);
    if (tally_.chronicle().admits(hold.waited, held, cause, now))
      tally_.chronicle().add(entry_for(hold, label_of(hold, sessions_), key, cause, now));
    return;
  }
  journal_.after(commit,
                 [this, now, entry = entry_for(hold, label_of(hold, sessions_), key, cause, now)]() mutable {
                   tally_.held_for(entry.lasted);
                   if (tally_.chronicle().admits(entry.waited, entry.lasted, entry.cause, now))
                     tally_.chronicle().add(std::move(entry));
                 });
}

void Endings::refuse(Claim& wait, wire::Denied why, GroupTime now, Commit commit) {
  Session& session = sessions_.at(wait.session);
  why.id = id_of_wait(wait);
  end(wait, Ending::refused, now);
  sessions_.send(session, commit, std::move(why));
}

void Endings::stay_for(Claim& hold, wire::Cause cause, GroupTime until) {
  hold.details->cause = cause;
  store_.disown(hold);
  store_.set_end(hold, until);
  store_.save(hold);
}

void Endings::remove(Claim& claim, Commit commit, GroupTime now) {
  // This wait has used up a notify that another sleeper could have had.
  if (claim.notified && !claim.holding()) waits_.wake_all(*claim.entry, now);
  store_.save_end(claim);
  store_.set_end(claim, group_never);
  if (commit == Commit::plain) return store_.discard(claim);
  // The hold stays in the way of others until its end has committed.
  claim.ending = true;
  store_.disown(claim);
  journal_.after(commit, [this, &claim] { store_.discard(claim); });
}

}  // namespace baton::broker
