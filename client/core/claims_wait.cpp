// A claim from its acquire to its grant.
#include <fmt/core.h>

#include <algorithm>

#include "client/core/claims.h"

namespace baton::client {

using State = Claim::State;

void Claims::acquire(Id call, Wish&& wish) {
  for (Claim* own : same_owner_and_name(wish)) {
    if (own->state == State::held) return reenter(*own, call, wish);
  }
  if (wish.only_reenter) return context_.succeed(call);
  if (claims_.size() >= limits::claims_per_session) {
    return context_.fail(
        call, {ErrorCode::limit_exceeded, fmt::format("a client may have {} holds and waits: release some",
                                                      limits::claims_per_session)});
  }
  Claim& wait = spare_claims_.insert(claims_, call)->second;
  unanswered_.push_back(call);
  wait.id = call;
  wait.wish = std::move(wish);
  if (!wait.wish.owner.empty()) wait.wish.terms.owner = std::hash<std::string>{}(wait.wish.owner) | 1;
  if (wait.wish.detached) wait.wish.terms.handle = context_.config.make_secret();
  wait.give_up_at = context_.now + context_.config.connect_timeout;
  if (wait.wish.timeout > Duration{}) wait.timeout_at = context_.now + *wait.wish.timeout;
  own(wait);
  ask(wait);
}

void Claims::ask(Claim& wait) {
  if (session_.is_open() && wait.wish.terms.revision > locator_.revision()) {
    wait.state = State::resting;  // The broker has nothing to withdraw.
    return abandon(wait, outdated_error(wait.wish));
  }
  wait.answer = Claim::Answer::none;
  wait.state = State::asked;
  wait.since = context_.now;
  wait.rank = 0;
  wait.poll_at = never;
  set_timer(wait);
  session_.want();
  session_.send(wire::Acquire{wait.id, wait.wish.terms, !wait.wish.queues(), wait.wish.also});
}

void Claims::receive(const wire::Granted& granted) {
  // Unknown means that a Cancel is on its way, which gives it back.
  Claim* claim = find(granted.id, State::asked);
  if (claim == nullptr) return;
  context_.output.outcomes.push_back({claim->id, std::nullopt, granted.token, claim->wish.terms.handle,
                                      granted.young, claim->gave_up_sleep});
  if (claim->wish.detached) return erase(*claim);
  if (claim->wish.also.empty()) return start_hold(*claim, granted);

  // From here on, each name is a hold of its own.
  std::vector<std::string> names = std::exchange(claim->wish.also, {});
  names.insert(names.begin(), claim->wish.terms.name);
  for (std::size_t index = 0; index < names.size(); ++index) {
    Claim& part = claims_[granted.id + index];
    part.id = granted.id + index;
    part.wish = claim->wish;
    part.wish.terms.name = std::move(names[index]);
    own(part);
    start_hold(part, granted);
  }
}

void Claims::start_hold(Claim& claim, const wire::Granted& granted) {
  claim.state = State::held;
  claim.session = session_.id();
  claim.token = granted.token;
  // The grant may have been slow, so the TTL counts from the earliest that it can have been made.
  claim.since = context_.time_of(granted.heard + less_drift(granted.after));
  claim.ttl.start(claim.wish.terms.ttl, claim.since);
  set_timer(claim);

  for (Claim* sibling : same_owner_and_name(claim.wish)) {
    if (!sibling->waiting() || sibling->is_reacquiring) continue;
    withdraw(*sibling);
    reenter(claim, sibling->id, sibling->wish);
    erase(*sibling);
  }
}

void Claims::receive(const wire::Queued& queued) {
  Claim* wait = find(queued.id, State::asked);
  if (wait == nullptr) return;
  wait->rank = queued.rank;
  wait->answer = queued.recovering ? Claim::Answer::recovering : Claim::Answer::busy;
  wait->give_up_at = never;
}

void Claims::receive(const wire::Denied& denied) {
  Claim* wait = find(denied.id, State::asked);
  if (wait == nullptr) return;
  // A detached grant from an earlier epoch may still be there, and only this client can give it back.
  if (!wait->wish.detached || denied.code == wire::Code::busy) wait->state = State::resting;
  wait->answer = Claim::Answer::busy;
  if (denied.code != wire::Code::busy) return abandon(*wait, error_for(denied.code, denied.text));
  if (wait->wish.tries_once()) return abandon(*wait, busy_error(wait->wish));
  wait->poll_at = context_.now + wait->wish.next_poll(jitter_);
  wait->give_up_at = never;
  set_timer(*wait);
}

void Claims::wake(Claim& wait) {
  if (wait.timeout_at > context_.now) return ask(wait);
  if (wait.is_reacquiring) return stop_sleeping(wait);
  abandon(wait, outage_for(wait.id).value_or(timeout_error(wait.wish)));
}

std::optional<Error> Claims::outage_for(Id id) {
  const auto found = claims_.find(id);
  if (found == claims_.end()) return std::nullopt;
  const Claim& wait = found->second;
  // A healthy broker too leaves a wait unanswered for a moment.
  const bool is_ignored = wait.answer == Claim::Answer::none && wait.since + resend_interval <= context_.now;
  if (is_ignored || locator_.is_in_outage())
    return locator_.unavailable(wait.wish.timeout.value_or(Duration{}));
  if (wait.answer != Claim::Answer::recovering) return std::nullopt;
  return Error(ErrorCode::unavailable,
               fmt::format("gave up on {}: the broker is recovering from a restart, a failover or a forced "
                           "promotion, and grants nothing yet. Its status says what it waits for",
                           wait.wish.names()));
}

void Claims::flush() {
  for (; !unanswered_.empty(); unanswered_.pop_front()) {
    Claim* wait = find(unanswered_.front(), State::asked);
    if (wait == nullptr || wait->give_up_at == never) continue;
    give_up_at_ = std::max(wait->give_up_at, session_.patient_until());
    if (give_up_at_ > context_.now) return;
    abandon(*wait, locator_.unavailable(context_.config.connect_timeout));
  }
  give_up_at_ = never;
}

void Claims::cancel(Id call) {
  const auto found = claims_.find(call);
  if (found == claims_.end() || !found->second.waiting()) return;
  Claim& wait = found->second;
  wait.is_reacquiring ? stop_sleeping(wait) : abandon(wait, cancelled_error(wait.wish));
}

void Claims::fail_waits(const Error& error, bool accepted_too) {
  for (Claim* claim : oldest_first()) {
    if (claim->waiting() && (accepted_too || claim->give_up_at != never)) abandon(*claim, error);
  }
}

bool Claims::has_waits() const {
  return std::any_of(claims_.begin(), claims_.end(),
                     [](const auto& claim) { return claim.second.waiting(); });
}

void Claims::abandon(Claim& wait, Error error) {
  context_.fail(wait.id, std::move(error));
  withdraw(wait);
  erase(wait);
}

// Ends the wait at the broker, or gives back a grant that is on its way.
void Claims::withdraw(Claim& wait) {
  if (wait.state != State::asked) return;
  if (!wait.wish.detached) {
    for (std::size_t part = 0; part <= wait.wish.also.size(); ++part)
      session_.send(wire::Cancel{wait.id + part});
    return;
  }
  // A detached grant survives the session and the epoch, so this must too.
  const Id call = context_.next_id();
  calls_.request(call, wire::ReleaseDetached{wait.wish.terms.handle, call, true});
  calls_.persist(call);
}

}  // namespace baton::client
