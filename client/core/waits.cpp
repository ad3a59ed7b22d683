#include "client/core/waits.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"

namespace baton::client {

using State = Claim::State;

void Waits::acquire(Id call, ClaimSpec&& spec) {
  if (table_.size() >= limits::claims_per_session) {
    return context_.fail(
        call, {ErrorCode::limit_exceeded, fmt::format("a client may have {} holds and waits: release some",
                                                      limits::claims_per_session)});
  }
  Claim& wait = table_.add(call, std::move(spec));
  unanswered_.push_back(call);
  if (!wait.spec.owner.empty()) wait.spec.terms.owner = std::hash<std::string>{}(wait.spec.owner) | 1;
  if (wait.spec.detached && !wait.spec.terms.handle) wait.spec.terms.handle = context_.config.make_secret();
  wait.give_up_at = context_.now + context_.config.connect_timeout;
  if (wait.spec.timeout > Duration{}) wait.timeout_at = context_.now + *wait.spec.timeout;
  ask(wait);
}

void Waits::ask(Claim& wait) {
  if (session_.is_open() && wait.spec.terms.revision > locator_.revision()) {
    wait.state = State::resting;  // The broker has nothing to withdraw.
    return abandon(wait, outdated_error(wait.spec));
  }
  wait.answer = Claim::Answer::none;
  wait.state = State::asked;
  wait.since = context_.now;
  wait.rank = 0;
  wait.poll_at = never;
  table_.set_timer(wait);
  session_.want();
  session_.send(wire::Acquire{wait.id, wait.spec.terms, !wait.spec.queues(), wait.spec.also});
}

// To ask again would make an old wait the newest.
void Waits::ask_in_new_session(Claim& wait) {
  if (!wait.spec.newest_wins() || !wait.spec.queues()) return ask(wait);
  abandon(wait, {ErrorCode::unavailable,
                 "gave up on " + wait.spec.names() +
                     ": the session was lost, and a newer wait may have superseded this one meanwhile"});
}

void Waits::receive(const wire::Granted& granted) {
  // Unknown means that a Cancel is on its way, which gives it back.
  Claim* claim = table_.find(granted.id, State::asked);
  if (claim == nullptr) return;
  wire::Terms& terms = claim->spec.terms;
  if (is_adoption(terms)) terms = granted.details->adopted;
  Outcome& outcome = context_.output.outcomes.emplace_back();
  outcome.call = claim->id;
  outcome.token = granted.token;
  outcome.young = granted.young;
  outcome.gave_up = claim->gave_up_sleep;
  if (claim->spec.detached || (terms.job && terms.job->is_throttle)) {
    outcome.handle = terms.handle;
    outcome.ttl_from = context_.time_of(granted.heard + less_drift(granted.after));
    outcome.slots = granted.details->slots;
    return table_.erase(*claim);
  }
  if (claim->spec.also.empty()) return holds_.start(*claim, granted);

  // From here on, each name is a hold of its own.
  std::vector<std::string> names = std::exchange(claim->spec.also, {});
  names.insert(names.begin(), claim->spec.terms.name);
  for (std::size_t index = 0; index < names.size(); ++index) {
    Claim& part = index == 0 ? *claim : table_.add(granted.id + index, claim->spec);
    part.spec.terms.name = std::move(names[index]);
    holds_.start(part, granted, index, names.size());
  }
}

void Waits::receive(const wire::Queued& queued) {
  Claim* wait = table_.find(queued.id, State::asked);
  if (wait == nullptr) return;
  wait->rank = queued.rank;
  note_pause(*wait, queued.pause);
  wait->answer = queued.recovering ? Claim::Answer::recovering : Claim::Answer::busy;
  wait->give_up_at = never;
}

void Waits::note_pause(Claim& wait, std::string_view pause) {
  if (std::exchange(wait.pause, printable(pause)) == wait.pause || pause.empty()) return;
  context_.log(LogLevel::info, fmt::format("{}{}: {}", pause_notice, wait.spec.names(), wait.pause));
}

void Waits::receive(const wire::Denied& denied) {
  Claim* wait = table_.find(denied.id, State::asked);
  if (wait == nullptr) return;
  // A detached grant from an earlier epoch may still be there, and only this client can give it back.
  if (!wait->spec.detached || denied.code == wire::Code::busy) wait->state = State::resting;
  wait->answer = Claim::Answer::busy;
  if (denied.revoked) return abandon(*wait, {ErrorCode::revoked, printable(denied.text)});
  if (denied.queue_is_full) return abandon(*wait, {ErrorCode::busy, printable(denied.text)});
  if (denied.code != wire::Code::busy) return abandon(*wait, error_for(denied.code, denied.text));
  if (wait->spec.tries_once()) return abandon(*wait, busy_error(wait->spec, denied.text));
  note_pause(*wait, denied.paused ? denied.text : "");
  wait->poll_at = context_.now + wait->spec.next_poll(jitter_);
  wait->give_up_at = never;
  table_.set_timer(*wait);
}

void Waits::wake(Claim& wait) {
  if (wait.timeout_at > context_.now) return ask(wait);
  if (wait.is_reacquiring) return stop_sleeping(wait);
  abandon(wait, outage_for(wait.id).value_or(timeout_error(wait.spec, wait.pause)));
}

std::optional<Error> Waits::outage_for(Id id) {
  const Claim* found = table_.find(id);
  if (found == nullptr) return std::nullopt;
  const Claim& wait = *found;
  // A healthy broker too leaves a wait unanswered for a moment. A poll gets less time, since silence is all
  // that it hears from a broker that is recovering.
  const Duration patience = wait.spec.queues() ? outage_silence : resend_interval;
  const bool is_ignored = wait.answer == Claim::Answer::none && wait.since + patience <= context_.now;
  if (is_ignored || locator_.is_in_outage())
    return locator_.unavailable(wait.spec.timeout.value_or(Duration{}));
  if (wait.answer != Claim::Answer::recovering) return std::nullopt;
  return Error(ErrorCode::unavailable,
               fmt::format("gave up on {}: the broker is recovering from a restart, a failover or a forced "
                           "promotion, and grants nothing yet. Its status says what it waits for",
                           wait.spec.names()));
}

void Waits::give_up_unanswered() {
  for (; !unanswered_.empty(); unanswered_.pop_front()) {
    Claim* wait = table_.find(unanswered_.front(), State::asked);
    if (wait == nullptr || wait->give_up_at == never) continue;
    give_up_at_ = std::max(wait->give_up_at, session_.patient_until());
    if (give_up_at_ > context_.now) return;
    abandon(*wait, locator_.unavailable(context_.config.connect_timeout));
  }
  give_up_at_ = never;
}

void Waits::cancel(Id call) {
  Claim* wait = table_.find(call);
  if (wait == nullptr || !wait->waiting()) return;
  wait->is_reacquiring ? stop_sleeping(*wait) : abandon(*wait, cancelled_error(wait->spec));
}

// A lock that is released while it is given up for a condition must not come back.
void Waits::release_sleeper(Id sleeper) {
  Claim* wait = table_.find(sleeper);
  if (wait != nullptr && wait->waiting() && wait->is_reacquiring) abandon(*wait, released_error());
}

void Waits::fail_all(const Error& error, bool accepted_too) {
  for (Claim* claim : table_.oldest_first()) {
    if (claim->waiting() && (accepted_too || claim->give_up_at != never)) abandon(*claim, error);
  }
}

void Waits::fail_stored(const Error& error) {
  for (Claim* claim : table_.oldest_first()) {
    if (claim->waiting() && is_stored(claim->spec.terms) && claim->give_up_at != never)
      abandon(*claim, error);
  }
}

void Waits::abandon(Claim& wait, Error error) {
  context_.fail(wait.id, std::move(error));
  withdraw(wait);
  table_.erase(wait);
}

// Ends the wait at the broker, or gives back a grant that is on its way.
void Waits::withdraw(Claim& wait) {
  if (wait.state != State::asked) return;
  // Another session may have been told of a repeatable grant, so that is never given back.
  if (!wait.spec.detached || is_repeatable(wait.spec.terms)) {
    for (std::size_t part = 0; part <= wait.spec.also.size(); ++part)
      session_.send(wire::Cancel{wait.id + part});
    return;
  }
  calls_.give_back(wait.spec.terms.handle);
}

void Waits::list(Claim& wait) {
  // Nobody knows what a sleeper has missed, so it joins the queue.
  if (std::exchange(wait.is_asleep, false) && wait.rank == 0) wait.since = context_.now;
  wait.answer = Claim::Answer::none;
  if (wait.state != State::asked) return;
  if (wait.spec.terms.revision > locator_.revision()) {
    wait.state = State::resting;  // This broker has nothing to withdraw.
    return abandon(wait, outdated_error(wait.spec));
  }
  session_.send(wire::ListWait{wait.id, wait.spec.terms, !wait.spec.queues(), context_.stamp_of(wait.since),
                               wait.rank, wait.spec.also});
}

void Waits::sleep(Id hold_id, Id call, const std::string& condition, std::optional<Duration> timeout) {
  Claim* hold = holds_.find_for(hold_id, call);
  if (hold == nullptr) return;
  Claim& sleeper = table_.add(call, {hold->spec.terms, hold->spec.owner});
  sleeper.spec.terms.min_hold = {};
  sleeper.since = context_.now;
  sleeper.is_reacquiring = sleeper.is_asleep = true;
  if (timeout) sleeper.timeout_at = context_.now + std::max(*timeout, Duration{});
  session_.send(wire::Sleep{call, sleeper.spec.terms, hold_id, condition});
  table_.erase(*hold);
  table_.set_timer(sleeper);
}

// It still has to get the lock back, as with std::condition_variable.
void Waits::stop_sleeping(Claim& sleeper) {
  if (std::exchange(sleeper.gave_up_sleep, true)) return;
  sleeper.timeout_at = never;
  table_.set_timer(sleeper);
  session_.send(wire::Wake{sleeper.id});
}

}  // namespace baton::client
