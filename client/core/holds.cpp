#include "client/core/holds.h"

#include <algorithm>
#include <span>

namespace baton::client {

using State = Claim::State;

void Holds::start(Claim& claim, const wire::Granted& granted, std::size_t part, std::size_t parts) {
  if (granted.details) {
    const std::span all(granted.details->slots);
    const std::span own = all.subspan(part * (all.size() / parts), all.size() / parts);
    claim.slots.assign(own.begin(), own.end());
  }
  claim.state = State::held;
  claim.session = session_.id();
  claim.token = granted.token;
  // The grant may have been slow, so the TTL counts from the earliest that it can have been made.
  claim.since = context_.time_of(granted.heard + less_drift(granted.after));
  claim.ttl.start(claim.spec.terms.ttl, claim.since);
  table_.set_timer(claim);
}

// A hold that was preempted or revoked is listed for as long as it keeps others out. The broker has stored a
// revoked one, but a forced promotion may have lost that.
bool Holds::must_list(const Claim& claim, wire::Revision revision) const {
  return claim.state == State::held ||
         ((claim.is_preempted || claim.grace_ends) && claim.session == session_.id() &&
          claim.keeps_out_until() > context_.now && claim.spec.terms.revision <= revision);
}

void Holds::list(const Claim& hold, wire::Revision revision) {
  const Time ends = hold.keeps_out_until();
  const Duration left = ends == never ? Duration{} : plus_drift(ends - context_.now);
  session_.send(wire::ListHold{hold.id, hold.spec.terms, hold.token, context_.stamp_of(hold.since), left,
                               revision >= wire::Revision::release_0_2 ? hold.slots : wire::Slots{}});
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
               } else if (outcome.was_refused && epoch == session_.epoch()) {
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
  if (hold->spec.is_permit())
    return context_.fail(call, {ErrorCode::invalid_argument, "a permit has no mode to change"});
  if (shared && hold->spec.runs_once())
    return context_.fail(call, {ErrorCode::invalid_argument, "a hold that runs once must stay exclusive"});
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

void Holds::mark_done(Id id, Id call) {
  const Claim* hold = find_for(id, call);
  if (hold == nullptr) return;
  if (!hold->spec.runs_once())
    return context_.fail(call,
                         {ErrorCode::invalid_argument, "only a hold that runs once can be marked done"});
  request_on(*hold, call, wire::MarkDone{id, call}, [](Claim&, Outcome&) {});
}

// The TTL counts at once, as a shorter renewal's does, since the broker may already have started it.
void Holds::detach(Id id, Id call, Duration ttl) {
  Claim* hold = find_for(id, call);
  if (hold == nullptr) return;
  const Ttl::Renewal renewal = hold->ttl.ask(ttl, context_.now);
  table_.set_timer(*hold);
  const wire::Detach request{id, call, context_.config.make_secret(), ttl};
  calls_.request(call, request, [=, this, token = hold->token, epoch = session_.epoch()](Outcome& outcome) {
    Claim* held = table_.find(id, State::held);
    if (!outcome.error) {
      outcome.token = token;
      outcome.handle = request.handle;
      if (held != nullptr) held->state = State::lost;  // But nobody is told, since it was asked for.
    } else if (!outcome.was_refused || epoch != session_.epoch() ||
               outcome.error->code() == ErrorCode::lost) {
      if (outcome.error->code() != ErrorCode::closed) calls_.give_back(request.handle, /*was_used=*/true);
      if (held != nullptr) lose(*held, "nobody knows whether it was detached");
    } else if (held != nullptr) {
      held->ttl.forget(renewal);
    }
    if (held != nullptr) table_.set_timer(*held);
    context_.output.outcomes.push_back(std::move(outcome));
  });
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

bool Holds::release(Id id, Id call) {
  Claim* hold = table_.find(id);
  if (hold == nullptr || hold->waiting()) {
    if (call != 0) context_.succeed(call);
    return false;
  }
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
  return true;
}

void Holds::receive(const wire::Lost& lost) {
  if (lost.revoked) session_.beat_now();  // The broker has ignored heartbeats until it knows that we heard.
  Claim* hold = table_.find(lost.id);
  // The release of a revoked hold may have been lost with its epoch, and nothing else would cut its grace
  // short.
  if (hold == nullptr && lost.revoked) session_.send(wire::Release{.id = lost.id, .lost = true});
  if (hold == nullptr || hold->waiting()) return;
  if (lost.revoked) {
    // The news may have been slow, so the grace counts from the earliest that it can have begun.
    const Time ends = context_.time_of(lost.heard) + less_drift(lost.grace);
    hold->grace_ends = std::min({hold->grace_ends.value_or(never), ends, hold->ttl.ends()});
  }
  if (hold->state == State::held)
    lose(*hold, lost.revoked ? "an operator revoked it" : "the broker ended it");
}

Duration Holds::grace(const Claim& hold) const {
  if (!hold.grace_ends || hold.session != session_.id()) return {};
  return std::max(std::min(*hold.grace_ends, session_.lease_end()) - context_.now, Duration{});
}

void Holds::receive(const wire::Preempted& preempted) {
  Claim* hold = table_.find(preempted.id, State::held);
  if (hold == nullptr) return;
  hold->is_preempted = true;
  lose(*hold, "a newer claim preempted it");
}

void Holds::lose(Claim& hold, std::string_view why) {
  context_.log_loss(hold.spec.terms.name, why);
  hold.state = State::lost;
  table_.set_timer(hold);
  context_.output.lost.push_back(hold.id);
}

}  // namespace baton::client
