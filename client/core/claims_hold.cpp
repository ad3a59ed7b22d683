// A claim from its grant to its release.
#include <algorithm>

#include "client/core/claims.h"

namespace baton::client {

using State = Claim::State;

Claim* Claims::hold_of(Id entry) {
  if (const auto found = claims_.find(entry); found != claims_.end()) {
    return found->second.waiting() || found->second.first_entry_released ? nullptr : &found->second;
  }
  const auto found = reentries_.find(entry);
  return found == reentries_.end() ? nullptr : &claims_.at(found->second);
}

Duration Claims::remaining(Id entry) {
  const Claim* hold = hold_of(entry);
  if (hold == nullptr || hold->state != State::held) return {};
  return std::max(std::min(hold->ttl.ends(), session_.lease_end()) - context_.now, Duration{});
}

bool Claims::is_lost(Id entry) {
  const Claim* hold = hold_of(entry);
  return hold != nullptr && hold->state == State::lost;
}

void Claims::reenter(Claim& hold, Id call, const Wish& wish) {
  if (const auto error = reentry_error(hold.wish, wish)) return context_.fail(call, *error);
  hold.reentries.push_back(call);
  reentries_[call] = hold.id;
  if (const auto ttl = shared_ttl(hold.ttl.length(), wish.terms.ttl))
    send_renewal(hold, context_.next_id(), *ttl, false);
  context_.succeed(call, hold.token);
}

void Claims::renew(Id entry, Id call, std::optional<Duration> ttl) {
  Claim* hold = hold_for(entry, call, false);
  if (hold == nullptr) return;
  if (!ttl || hold->entries() > 1) ttl = shared_ttl(hold->ttl.length(), ttl.value_or(Duration{}));
  ttl ? send_renewal(*hold, call, *ttl, true) : context_.succeed(call);
}

void Claims::send_renewal(Claim& hold, Id call, Duration ttl, bool report) {
  const Ttl::Renewal renewal = hold.ttl.ask(ttl, context_.now);
  hold.wish.terms.ttl = ttl;
  set_timer(hold);
  request_on(hold, call, wire::Renew{hold.id, call, ttl}, report,
             [this, renewal, epoch = session_.epoch()](Claim& held, const Outcome& outcome) {
               if (!outcome.error) {
                 held.ttl.confirm(renewal);
               } else if (is_refusal(*outcome.error) && epoch == session_.epoch()) {
                 held.ttl.forget(renewal);
               } else {
                 held.ttl.assume_the_worst(renewal);
               }
               held.wish.terms.ttl = held.ttl.length();
               set_timer(held);
             });
}

// Runs `answered` if the hold still stands when the call ends.
void Claims::request_on(const Claim& hold, Id call, wire::Request request, bool report,
                        std::function<void(Claim&, Outcome&)> answered) {
  calls_.request(call, std::move(request),
                 [this, id = hold.id, report, answered = std::move(answered)](Outcome& outcome) {
                   Claim* held = find(id, State::held);
                   if (held == nullptr) {
                     outcome.error = Error(ErrorCode::lost, "the hold ended before the broker answered");
                   } else if (outcome.error && outcome.error->code() == ErrorCode::lost) {
                     lose(*held, "the broker no longer has it");
                   } else {
                     answered(*held, outcome);
                   }
                   if (report) context_.output.outcomes.push_back(std::move(outcome));
                 });
}

void Claims::release(Id entry, Id call) {
  Claim* hold = hold_of(entry);
  const bool lost = hold != nullptr && hold->state == State::lost;
  if (hold != nullptr && entry == hold->id) {
    hold->first_entry_released = true;
  } else if (hold != nullptr) {
    reentries_.erase(entry);
    std::erase(hold->reentries, entry);
  }
  const bool last = hold != nullptr && hold->first_entry_released && hold->reentries.empty();
  const bool confirm = call != 0 && last && !lost;
  if (call != 0 && !confirm) lost ? context_.fail(call, lost_error(hold->wish)) : context_.succeed(call);
  if (!last) return;

  if (hold->session != session_.id()) {
    farewells_.release(hold->session, hold->id);
  } else if (confirm) {
    // It was held until now. That the broker no longer has it, as after a new epoch, is what was asked.
    calls_.request(call, wire::Release{hold->id, call}, [this](Outcome& outcome) {
      if (outcome.error && outcome.error->code() == ErrorCode::lost) outcome.error.reset();
      context_.output.outcomes.push_back(std::move(outcome));
    });
  } else {
    session_.send(wire::Release{hold->id, 0, lost});
  }
  erase(*hold);
}

void Claims::receive(const wire::Lost& lost) {
  if (Claim* hold = find(lost.id, State::held)) lose(*hold, "the broker ended it");
}

void Claims::lose(Claim& hold, std::string_view why) {
  context_.log_loss(hold.wish.terms.name, why);
  hold.state = State::lost;
  set_timer(hold);
  disown(hold);
  std::vector<Id>& lost = context_.output.lost;
  if (!hold.first_entry_released) lost.push_back(hold.id);
  lost.insert(lost.end(), hold.reentries.begin(), hold.reentries.end());
}

}  // namespace baton::client
