#include "client/core/reentry.h"

#include <algorithm>

#include "client/core/group_core.h"

namespace baton::client {
namespace {

std::size_t key_of(const ClaimSpec& spec) {
  return std::hash<std::string>{}(spec.owner) * 31 + std::hash<std::string>{}(spec.terms.name);
}

// What to renew a hold by when several entries count on it. None of them may shorten its TTL, or give it one.
std::optional<Duration> shared_ttl(Duration current, Duration asked) {
  return current == Duration{} ? std::nullopt : std::optional(std::max(current, asked));
}

std::optional<Error> reentry_error(const ClaimSpec& held, const ClaimSpec& asked) {
  if (asked.terms.min_hold > held.terms.min_hold) {
    return Error(ErrorCode::invalid_argument,
                 "this owner already holds " + held.names() +
                     ", and re-entry cannot lengthen its minimum hold. Ask for that in the first acquire");
  }
  if (asked.runs_once() || (asked.newest_wins() && !held.newest_wins())) {
    return Error(ErrorCode::invalid_argument,
                 "this owner already holds " + held.names() +
                     ", and re-entry can neither run once nor supersede. Release it first");
  }
  if (!held.terms.shared || asked.terms.shared) return std::nullopt;
  if (asked.tries_once()) return busy_error(asked);
  return Error(ErrorCode::deadlock,
               "deadlock: this owner holds " + held.names() +
                   " shared, and would wait for itself. Release it first, or use try_upgrade()");
}

template <class Item>
void move_all(std::vector<Item>& from, std::vector<Item>& to) {
  if (from.empty()) return;
  if (to.empty()) return from.swap(to);
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

}  // namespace

std::optional<Id> Reentry::reenter(const ClaimSpec& spec) {
  if (!spec.can_reenter() || by_key_.empty()) return std::nullopt;
  absorb();
  for (const Id hold : claims_like(spec, Owned::State::granted)) {
    if (source_->is_lost(hold)) continue;
    const Id entry = next_id();
    add_entry(hold, entry, spec);
    return entry;
  }
  return std::nullopt;
}

Id Reentry::acquire(ClaimSpec&& spec) {
  if (const std::optional<Id> entry = reenter(spec)) return *entry;
  if (spec.owner.empty() || spec.is_permit() || spec.detached) return source_->acquire(std::move(spec));
  const std::size_t key = key_of(spec);
  const std::size_t names = 1 + spec.also.size();
  const Id call = source_->acquire(std::move(spec));
  track(call, key, names == 1 ? Owned::State::waiting : Owned::State::waiting_alone, names);
  return call;
}

void Reentry::add_entry(Id hold, Id entry, const ClaimSpec& spec) {
  const ClaimSpec& held = source_->spec_of(hold);
  if (std::optional<Error> error = reentry_error(held, spec))
    return output_.outcomes.push_back({entry, std::move(error)});
  owned_.at(hold).reentries.push_back(entry);
  reentered_[entry] = hold;
  output_.outcomes.push_back({entry, std::nullopt, source_->token_of(hold)});
  if (const auto ttl = shared_ttl(held.terms.ttl, spec.terms.ttl)) unheard_.insert(source_->renew(hold, ttl));
}

Id Reentry::renew(Id entry, std::optional<Duration> ttl) {
  const Id hold = hold_of(entry);
  if (ttl && is_reentered(hold)) ttl = shared_ttl(source_->spec_of(hold).terms.ttl, *ttl);
  return source_->renew(hold, ttl);
}

Id Reentry::release(Id entry) {
  absorb();
  const Id hold = hold_of(entry);
  if (leave(entry, hold)) return source_->release(hold);
  Outcome& outcome = output_.outcomes.emplace_back(Outcome{next_id()});
  if (source_->is_lost(hold)) outcome.error = lost_error(source_->spec_of(hold));
  return outcome.call;
}

void Reentry::release_unconfirmed(Id entry) {
  absorb();
  const Id hold = hold_of(entry);
  if (leave(entry, hold)) source_->release_unconfirmed(hold);
}

// Returns whether that was the hold's last entry.
bool Reentry::leave(Id entry, Id hold) {
  const auto found = owned_.find(hold);
  if (found == owned_.end() || found->second.state != Owned::State::granted) return true;
  Owned& owned = found->second;
  if (entry == hold) {
    owned.has_first_entry = false;
  } else {
    std::erase(owned.reentries, entry);
    reentered_.erase(entry);
  }
  if (owned.entries() != 0) return false;
  forget(hold);
  return true;
}

Id Reentry::convert(Id entry, bool shared) {
  const Id hold = hold_of(entry);
  if (is_reentered(hold) && !source_->is_lost(hold)) return refuse_as_reentered(hold);
  return source_->convert(hold, shared);
}

Id Reentry::mark_done(Id entry) { return source_->group_for(Feature::jobs).mark_done(hold_of(entry)); }

Id Reentry::detach(Id entry, Duration ttl) {
  GroupCore& group = source_->group_for(Feature::detached_holds);
  const Id hold = hold_of(entry);
  if (source_->remaining(hold) > Duration{}) {
    if (is_reentered(hold)) return refuse_as_reentered(hold);
    if (source_->spec_of(hold).runs_once())
      return refuse(hold, "runs once, so it cannot be detached: nobody would report its success");
  }
  return group.detach(hold, ttl);
}

Id Reentry::sleep(Id entry, const std::string& condition, std::optional<Duration> timeout) {
  absorb();
  const Id hold = hold_of(entry);
  const bool is_held = source_->remaining(hold) > Duration{};
  if (is_held && is_reentered(hold)) return refuse_as_reentered(hold);
  if (is_held) {
    const ClaimSpec& spec = source_->spec_of(hold);
    if (spec.runs_once() || spec.newest_wins() || spec.terms.job->adopts)
      return refuse(hold,
                    "runs once, supersedes or was adopted, so it cannot be given up to wait on a condition");
  }
  const Id sleeper = source_->sleep(hold, condition, timeout);
  if (const auto found = owned_.find(hold); is_held && found != owned_.end()) {
    const std::size_t key = found->second.key;
    leave(entry, hold);
    track(sleeper, key, Owned::State::waiting_alone);
  }
  return sleeper;
}

Id Reentry::refuse(Id hold, std::string_view why) {
  const Error error(ErrorCode::invalid_argument, source_->spec_of(hold).names() + " " + std::string(why));
  return output_.outcomes.emplace_back(Outcome{next_id(), error}).call;
}

Id Reentry::refuse_as_reentered(Id hold) {
  return refuse(hold, "has been re-entered, and its other Locks count on it: release them first");
}

void Reentry::flush() {
  absorb();
  do {
    source_->flush();
  } while (absorb());
}

Output& Reentry::output() {
  absorb();
  Output& source = source_->output();
  move_all(source.frames, output_.frames);
  move_all(source.reconnect, output_.reconnect);
  move_all(source.log, output_.log);
  return output_;
}

// Takes over the source's outcomes and losses. Returns whether that gave the source more to send.
bool Reentry::absorb() {
  Output& source = source_->output();
  if (owned_.empty() && unheard_.empty()) {
    move_all(source.outcomes, output_.outcomes);
    move_all(source.lost, output_.lost);
    return false;
  }
  for (Outcome& outcome : source.outcomes) {
    if (!unheard_.empty() && unheard_.erase(outcome.call) != 0) continue;
    if (const auto found = owned_.find(outcome.call); found != owned_.end() && outcome.error) {
      forget(outcome.call);
    } else if (found != owned_.end()) {
      found->second.state = Owned::State::granted;
      const Id end = outcome.call + found->second.names;
      granted_.push_back(outcome.call);
      for (Id part = outcome.call + 1; part < end; ++part) {
        track(part, key_of(source_->spec_of(part)), Owned::State::granted);
        granted_.push_back(part);
      }
    }
    output_.outcomes.push_back(std::move(outcome));
  }
  source.outcomes.clear();

  for (const Id hold : source.lost) {
    const auto found = owned_.find(hold);
    if (found == owned_.end() || found->second.has_first_entry) output_.lost.push_back(hold);
    if (found != owned_.end()) std::ranges::copy(found->second.reentries, std::back_inserter(output_.lost));
  }
  source.lost.clear();

  bool has_admitted = false;
  for (const Id hold : granted_) has_admitted = admit_waiters(hold) || has_admitted;
  granted_.clear();
  return has_admitted;
}

// The owner's other waits for the name would now wait for their own owner, so they re-enter instead.
bool Reentry::admit_waiters(Id hold) {
  if (by_key_.count(owned_.at(hold).key) == 1 || source_->is_lost(hold)) return false;
  const std::vector<Id> waits = claims_like(source_->spec_of(hold), Owned::State::waiting);
  for (const Id wait : waits) {
    const ClaimSpec spec = source_->spec_of(wait);
    forget(wait);
    unheard_.insert(wait);
    source_->cancel(wait);
    add_entry(hold, wait, spec);
  }
  return !waits.empty();
}

void Reentry::track(Id claim, std::size_t key, Owned::State state, std::size_t names) {
  spare_owned_.insert(owned_, claim)->second = {state, key, names};
  by_key_.emplace(key, claim);
}

void Reentry::forget(Id claim) {
  auto node = owned_.extract(claim);
  const auto [first, last] = by_key_.equal_range(node.mapped().key);
  by_key_.erase(std::find_if(first, last, [claim](const auto& one) { return one.second == claim; }));
  spare_owned_.keep(std::move(node));
}

// An entry that has been released gives 0, which names no hold.
Id Reentry::hold_of(Id entry) const {
  if (reentered_.empty()) return entry;
  if (const auto found = reentered_.find(entry); found != reentered_.end()) return found->second;
  const auto found = owned_.find(entry);
  return found == owned_.end() || found->second.has_first_entry ? entry : 0;
}

bool Reentry::is_reentered(Id hold) const {
  const auto found = owned_.find(hold);
  return found != owned_.end() && found->second.entries() > 1;
}

// The oldest comes first.
std::vector<Id> Reentry::claims_like(const ClaimSpec& spec, Owned::State state) {
  std::vector<Id> claims;
  for (auto [it, end] = by_key_.equal_range(key_of(spec)); it != end; ++it) {
    if (owned_.at(it->second).state != state) continue;
    const ClaimSpec& other = source_->spec_of(it->second);
    if (other.owner == spec.owner && other.terms.name == spec.terms.name) claims.push_back(it->second);
  }
  std::ranges::sort(claims);
  return claims;
}

}  // namespace baton::client
