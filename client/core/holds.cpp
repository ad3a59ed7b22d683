#include "client/core/holds.h"

#include <algorithm>

namespace baton::client {

using State = Claim::State;

void Holds::start(Claim& claim, const wire::Granted& granted) {
  claim.state = State::held;
  claim.session = session_.id();
  claim.token = granted.token;
  // The grant may have been slow, so the TTL counts from the earliest that it can have been made.
  claim.since = context_.time_of(granted.heard + less_drift(granted.after));
  claim.ttl.start(claim.spec.terms.ttl, claim.since);
  table_.set_timer(claim);
}

void Holds::list(const Claim& hold) {
  const Time ends = hold.ttl.ends();
  const Duration left = ends == never ? Duration{} : plus_drift(ends - context_.now);
  session_.send(wire::ListHold{hold.id, hold.spec.terms, hold.token, context_.stamp_of(hold.since), left});
}

Duration Holds::remaining(Id id) {
  const Claim* hold = table_.find(id, State::held);
  if (hold == nullptr) return {};
  return std::max(std::min(hold->ttl.ends(), session_.lease_end()) - context_.now, Duration{});
}

Claim* Holds::find_for(Id id, Id call) {
  if (Claim* hold = table_.find(id, State::held)) return hold;
  const Claim* lost = table_.find(id, State::lost);
  context_.fail(call, lost != nullptr ? lost_error(lost->spec) : released_error());
  return nullptr;
}

void Holds::renew(Id id, Id call, std::optional<Duration> ttl) {
  Claim* hold = find_for(id, call);
  if (hold == nullptr) return;
  const Duration length = ttl.value_or(hold->ttl.length());
  if (length == Duration{}) return context_.succeed(call);
  const Ttl::Renewal renewal = hold->ttl.ask(length, context_.now);
  hold->spec.terms.ttl = length;
  table_.set_timer(*hold);
  request_on(*hold, call, wire::Renew{id, call, length},
             [this, renewal, epoch = session_.epoch()](Claim& held, const Outcome& outcome) {
               if (!outcome.error) {
                 held.ttl.confirm(renewal);
               } else if (is_refusal(*outcome.error) && epoch == session_.epoch()) {
                 held.ttl.forget(renewal);
               } else {
                 held.ttl.assume_the_worst(renewal);
               }
               held.spec.terms.ttl = held.ttl.length();
               table_.set_timer(held);
             });
}

// A downgrade counts at once, since readers may enter before its answer comes. An upgrade counts only then.
void Holds::convert(Id id, Id call, bool shared) {
  Claim* hold = find_for(id, call);
  if (hold == nullptr) return;
  wire::Terms& terms = hold->spec.terms;
  if (terms.limit != 0)
    return context_.fail(call, {ErrorCode::invalid_argument, "a permit has no mode to change"});
  if (!shared && !terms.shared) return context_.grant(call, hold->token);
  terms.shared = true;
  hold->converted_by = call;
  request_on(*hold, call, wire::Convert{hold->id, call, shared}, [shared](Claim& held, Outcome& outcome) {
    if (outcome.error) return;
    if (held.converted_by != outcome.call) {
      outcome.error = Error(ErrorCode::busy, "another thread changed the lock's mode meanwhile");
    } else if (!shared) {
      held.spec.terms.shared = false;
      held.token = outcome.token = outcome.count;
    }
  });
}

void Holds::raise(Id id, Id call, wire::Token token) {
  Claim* hold = find_for(id, call);
  if (hold == nullptr) return;
  request_on(*hold, call, wire::Raise{hold->id, call, token}, [token](Claim& held, const Outcome& outcome) {
    if (!outcome.error) held.token = token;
  });
}

// It needs no answer: if it is lost, so is the epoch or the hold, and either wakes every sleeper.
void Holds::notify(Id id, Id call, const std::string& condition, bool all) {
  const Claim* hold = find_for(id, call);
  if (hold == nullptr) return;
  session_.send(wire::Notify{hold->id, condition, all});
  context_.succeed(call);
}

// Runs `answered` if the hold still stands when the call ends.
void Holds::request_on(const Claim& hold, Id call, wire::Request request,
                       std::function<void(Claim&, Outcome&)> answered) {
  calls_.request(call, std::move(request),
                 [this, id = hold.id, answered = std::move(answered)](Outcome& outcome) {
                   Claim* held = table_.find(id, State::held);
                   if (held == nullptr) {
                     outcome.error = Error(ErrorCode::lost, "the hold ended before the broker answered");
                   } else if (outcome.error && outcome.error->code() == ErrorCode::lost) {
                     lose(*held, "the broker no longer has it");
                   } else {
                     answered(*held, outcome);
                   }
                   context_.output.outcomes.push_back(std::move(outcome));
                 });
}

void Holds::release(Id id, Id call) {
  Claim* hold = table_.find(id);
  if (hold == nullptr || hold->waiting()) return call != 0 ? context_.succeed(call) : void();
  const bool lost = hold->state == State::lost;
  if (call != 0 && lost) context_.fail(call, lost_error(hold->spec));

  if (hold->session != session_.id()) {
    ended_sessions_.release(hold->session, id);
  } else if (call != 0 && !lost) {
    // It was held until now. That the broker no longer has it, as after a new epoch, is what was asked.
    calls_.request(call, wire::Release{id, call}, [this](Outcome& outcome) {
      if (outcome.error && outcome.error->code() == ErrorCode::lost) outcome.error.reset();
      context_.output.outcomes.push_back(std::move(outcome));
    });
  } else {
    session_.send(wire::Release{id, 0, lost});
  }
  table_.erase(*hold);
}

void Holds::receive(const wire::Lost& lost) {
  if (Claim* hold = table_.find(lost.id, State::held)) lose(*hold, "the broker ended it");
}

void Holds::lose(Claim& hold, std::string_view why) {
  context_.log_loss(hold.spec.terms.name, why);
  hold.state = State::lost;
  table_.set_timer(hold);
  context_.output.lost.push_back(hold.id);
}

}  // namespace baton::client
