#include "broker/claims/endings.h"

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
    case Ending::cancelled:
    case Ending::relisted:
    case Ending::refused:
    case Ending::served:
      return {};
  }
  BATON_UNREACHABLE();
}

}  // namespace

void Endings::end(Claim& claim, Ending reason, GroupTime now) {
  BATON_INVARIANT(!claim.ending);
  if (!claim.holding()) {
    for (bool is_last = false; !is_last;) {
      is_last = claim.sibling == &claim;
      if (reason != Ending::served) tally_.ended(*claim.sibling, now);
      remove(*claim.sibling, Commit::plain, now);
    }
    return;
  }
  const Consequences then = consequences_of(reason);
  if (then.wakes_sleepers) waits_.wake_all(*claim.entry, now);
  const Duration minimum = then.keeps_minimum && claim.details ? claim.details->min_hold : Duration{};
  if (minimum != Duration{} && now < claim.since + minimum)
    return stay_for_minimum(claim, claim.since + minimum);
  tally_.ended(claim, now);
  remove(claim, std::max(then.commit, commit_for(claim)), now);
}

void Endings::refuse(Claim& wait, wire::Denied why, GroupTime now, Commit commit) {
  Session& session = sessions_.at(wait.session);
  why.id = id_of_wait(wait);
  end(wait, Ending::refused, now);
  sessions_.send(session, commit, std::move(why));
}

void Endings::stay_for_minimum(Claim& hold, GroupTime until) {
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
