// What a holder can do to its hold: change its mode or token, or trade it for a sleep on a condition.
#include "client/core/claims.h"
#include "common/base/text.h"

namespace baton::client {

// Fails the call unless the entry is held, and with `alone`, is the hold's only one.
Claim* Claims::hold_for(Id entry, Id call, bool alone) {
  Claim* hold = hold_of(entry);
  if (hold == nullptr) {
    context_.fail(call, {ErrorCode::lost, "the lock has been released"});
  } else if (hold->state == Claim::State::lost) {
    context_.fail(call, lost_error(hold->wish));
  } else if (alone && hold->entries() > 1) {
    context_.fail(call, {ErrorCode::invalid_argument,
                         quoted(hold->wish.terms.name) +
                             " has been re-entered, and its other Locks count on it: release them first"});
  } else {
    return hold;
  }
  return nullptr;
}

// A downgrade counts at once, since readers may enter before its answer comes. An upgrade counts only then.
void Claims::convert(Id entry, Id call, bool shared) {
  Claim* hold = hold_for(entry, call, true);
  if (hold == nullptr) return;
  wire::Terms& terms = hold->wish.terms;
  if (terms.limit != 0)
    return context_.fail(call, {ErrorCode::invalid_argument, "a permit has no mode to change"});
  if (!shared && !terms.shared) return context_.succeed(call, hold->token);
  terms.shared = true;
  hold->converted_by = call;
  request_on(*hold, call, wire::Convert{hold->id, call, shared}, true,
             [shared](Claim& held, Outcome& outcome) {
               if (outcome.error) return;
               if (held.converted_by != outcome.call) {
                 outcome.error = Error(ErrorCode::busy, "another thread changed the lock's mode meanwhile");
               } else if (!shared) {
                 held.wish.terms.shared = false;
                 held.token = outcome.number;
               }
             });
}

void Claims::raise(Id entry, Id call, wire::Token token) {
  Claim* hold = hold_for(entry, call, false);
  if (hold == nullptr) return;
  request_on(*hold, call, wire::Raise{hold->id, call, token}, true,
             [token](Claim& held, const Outcome& outcome) {
               if (!outcome.error) held.token = token;
             });
}

void Claims::sleep(Id entry, Id call, const std::string& condition, std::optional<Duration> timeout) {
  Claim* hold = hold_for(entry, call, true);
  if (hold == nullptr) return;
  Claim& sleeper = claims_[call];
  sleeper.id = call;
  sleeper.wish = {hold->wish.terms, hold->wish.owner};
  sleeper.wish.terms.min_hold = {};
  sleeper.since = context_.now;
  sleeper.is_reacquiring = sleeper.is_asleep = true;
  if (timeout) sleeper.timeout_at = context_.now + std::max(*timeout, Duration{});
  session_.send(wire::Sleep{call, sleeper.wish.terms, hold->id, condition});
  reentries_.erase(entry);
  erase(*hold);
  own(sleeper);
  set_timer(sleeper);
}

// It still has to get the lock back, as with std::condition_variable.
void Claims::stop_sleeping(Claim& sleeper) {
  if (std::exchange(sleeper.gave_up_sleep, true)) return;
  sleeper.timeout_at = never;
  set_timer(sleeper);
  session_.send(wire::Wake{sleeper.id});
}

// It needs no answer: if it is lost, so is the epoch or the hold, and either wakes every sleeper.
void Claims::notify(Id entry, Id call, const std::string& condition, bool all) {
  const Claim* hold = hold_for(entry, call, false);
  if (hold == nullptr) return;
  session_.send(wire::Notify{hold->id, condition, all});
  context_.succeed(call);
}

}  // namespace baton::client
