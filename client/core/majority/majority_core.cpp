#include "client/core/majority/majority_core.h"

namespace baton::client {
namespace {

Error refusal_of(Feature feature) {
  const char* why = "listings, evictions and promotions are each broker's own: name one group, in `brokers`";
  switch (feature) {
    case Feature::semaphores:
      why =
          "it has no semaphores: three clients could each win two of three brokers that have two permits "
          "each";
      break;
    case Feature::detached_holds:
      why =
          "it has no detached or minimum holds: with no live client, nobody would notice a wiped broker "
          "forgetting one";
      break;
    case Feature::several_names:
      why =
          "it takes one name at a time: the brokers share no order of arrival. Take them one by one, in a "
          "fixed order";
      break;
    case Feature::conversions:
      why =
          "a hold cannot change its mode: the brokers could not all agree on when. Release it, and acquire "
          "again";
      break;
    case Feature::conditions:
      why = "it has no conditions: each broker could wake a different sleeper";
      break;
    case Feature::watches:
      why = "it has no watches: the brokers share no order of changes";
      break;
    case Feature::oversight:
      break;
  }
  return {ErrorCode::invalid_argument, std::string("refused in majority mode, since ") + why};
}

}  // namespace

MajorityCore::MajorityCore(Config config, const std::vector<std::size_t>& group_sizes, Time now)
    : context_{std::move(config), now},
      voters_(context_, group_sizes),
      random_(seeded_by(context_.config.make_secret())) {}

GroupCore& MajorityCore::group_for(Feature feature) { throw refusal_of(feature); }

void MajorityCore::advance(Time now) {
  context_.now = now;
  for (std::size_t index = 0; index < voters_.size(); ++index) voters_[index].advance(now);
  voters_.collect();
  while (deadlines_.first() <= now) std::shared_ptr(attempts_.at(deadlines_.first_id()).ballot)->review();
}

void MajorityCore::flush() {
  voters_.collect();
  for (std::size_t index = 0; index < voters_.size(); ++index) voters_[index].flush();
  voters_.collect();
  std::erase_if(surveys_, [this](auto& survey) {
    if (survey.second.ended < voters_.size() && survey.second.ends > context_.now) return false;
    context_.output.outcomes.push_back(survey.second.outcome);
    return true;
  });
}

Time MajorityCore::deadline() const {
  Time deadline = deadlines_.first();
  for (std::size_t index = 0; index < voters_.size(); ++index)
    deadline = std::min(deadline, voters_[index].deadline());
  for (const auto& [call, survey] : surveys_) deadline = std::min(deadline, survey.ends);
  return deadline;
}

Id MajorityCore::acquire(Wish&& wish) {
  if (wish.terms.limit != 0) throw refusal_of(Feature::semaphores);
  if (wish.detached || wish.terms.min_hold != Duration{}) throw refusal_of(Feature::detached_holds);
  if (!wish.also.empty()) throw refusal_of(Feature::several_names);
  const Id call = context_.next_id();
  for (const Id own : same_owner_and_name(wish)) {
    if (attempts_.at(own).ballot->state() == Ballot::State::held) return reenter(own, call, wish), call;
  }
  if (wish.only_reenter) return context_.succeed(call), call;
  if (!wish.owner.empty()) by_owner_.emplace(wish.owner, wish.terms.name, call);
  const auto ballot =
      std::make_shared<Ballot>(context_, voters_, random_, std::move(wish), [this, call] { changed(call); });
  attempts_[call].ballot = ballot;
  ballot->review();
  return call;
}

void MajorityCore::changed(Id id) {
  const auto found = attempts_.find(id);
  if (found == attempts_.end()) return;
  Attempt& attempt = found->second;
  const Ballot& ballot = *attempt.ballot;
  deadlines_.set(id, attempt.timer, ballot.deadline());
  if (ballot.waiting() || std::exchange(attempt.reported, ballot.state()) == ballot.state()) return;
  if (ballot.state() == Ballot::State::lost) {
    context_.log_loss(ballot.wish().terms.name,
                      "it no longer has a majority's votes: their TTLs or sessions ended");
    context_.output.lost.insert(context_.output.lost.end(), attempt.entries.begin(), attempt.entries.end());
    return;
  }
  if (ballot.state() == Ballot::State::failed) {
    context_.output.outcomes.push_back({id, ballot.error()});
    return erase(id);
  }
  attempt.entries.insert(id);
  entries_[id] = id;
  context_.succeed(id, ballot.token());
  for (const Id sibling : same_owner_and_name(ballot.wish())) {
    Ballot& waiting = *attempts_.at(sibling).ballot;
    if (!waiting.waiting()) continue;
    reenter(id, sibling, waiting.wish());
    waiting.release(false);
    erase(sibling);
  }
}

void MajorityCore::reenter(Id id, Id call, const Wish& wish) {
  Attempt& attempt = attempts_.at(id);
  if (const auto error = reentry_error(attempt.ballot->wish(), wish)) return context_.fail(call, *error);
  if (const auto ttl = shared_ttl(attempt.ballot->wish().terms.ttl, wish.terms.ttl)) renew(attempt, 0, *ttl);
  attempt.entries.insert(call);
  entries_[call] = id;
  context_.succeed(call, attempt.ballot->token());
}

void MajorityCore::cancel(Id call) {
  const auto found = attempts_.find(call);
  if (found == attempts_.end() || !found->second.ballot->waiting()) return;
  found->second.ballot->fail(cancelled_error(found->second.ballot->wish()));
  changed(call);
}

Id MajorityCore::renew(Id entry, std::optional<Duration> ttl) {
  const Id call = context_.next_id();
  if (remaining(entry) == Duration{})
    return context_.fail(call, {ErrorCode::lost, "the lock was lost or released"}), call;
  const Attempt& attempt = *attempt_of(entry);
  if (!ttl || attempt.entries.size() > 1)
    ttl = shared_ttl(attempt.ballot->wish().terms.ttl, ttl.value_or(Duration{}));
  ttl ? renew(attempt, call, *ttl) : context_.succeed(call);
  return call;
}

// With a `call` of 0 there is no outcome.
void MajorityCore::renew(const Attempt& attempt, Id call, Duration ttl) {
  voters_.tally(attempt.ballot->renew(ttl), voters_.quorum(),
                [this, call, ttl, weak = std::weak_ptr(attempt.ballot)](std::optional<Error> error) {
                  if (const auto ballot = weak.lock()) ballot->renewal_ended(ttl, error);
                  if (call != 0) context_.output.outcomes.push_back({call, std::move(error)});
                });
}

Id MajorityCore::release(Id entry) {
  const Id call = context_.next_id();
  const bool lost = is_lost(entry);
  if (lost) context_.fail(call, lost_error(attempt_of(entry)->ballot->wish()));
  const std::vector<Id> calls = leave(entry, !lost);
  // It is done once a majority is free of it, and the voters that never had it count.
  const auto without = static_cast<std::size_t>(std::count(calls.begin(), calls.end(), 0));
  if (!lost)
    calls.empty() ? context_.succeed(call) : answer_when_tallied(call, calls, voters_.quorum() - without);
  return call;
}

// Returns the voters' calls, if that was the hold's last entry.
std::vector<Id> MajorityCore::leave(Id entry, bool confirmed) {
  const auto left = entries_.extract(entry);
  if (left.empty()) return {};
  Attempt& attempt = attempts_.at(left.mapped());
  attempt.entries.erase(entry);
  if (!attempt.entries.empty()) return {};
  std::vector<Id> calls = attempt.ballot->release(confirmed);
  erase(left.mapped());
  return calls;
}

Duration MajorityCore::remaining(Id entry) {
  const Attempt* attempt = attempt_of(entry);
  return attempt != nullptr ? attempt->ballot->remaining() : Duration{};
}

bool MajorityCore::is_lost(Id entry) {
  const Attempt* attempt = attempt_of(entry);
  return attempt != nullptr && attempt->ballot->state() == Ballot::State::lost;
}

Id MajorityCore::connect() {
  const Id call = context_.next_id();
  std::vector<Id> calls;
  for (std::size_t index = 0; index < voters_.size(); ++index) calls.push_back(voters_[index].connect());
  answer_when_tallied(call, calls, voters_.quorum());
  return call;
}

// Either answer takes a majority. Once that many have spoken, it waits only briefly for the rest.
Id MajorityCore::check(const std::string& name, wire::Token token) {
  return survey(
      {}, [&](GroupCore& voter) { return voter.check(name, token); },
      [this](Survey& survey, std::size_t, const Outcome& answer) {
        if (!answer.error) ++(answer.number != 0 ? survey.yes : survey.no);
        // Where the answers differ, the silent voters could tip it either way.
        const bool is_decided = std::max(survey.yes, survey.no) >= voters_.quorum();
        survey.outcome.number = survey.yes > survey.no ? 1 : 0;
        survey.outcome.error = is_decided ? std::nullopt : std::optional(voters_.no_majority(" to agree"));
        if (survey.yes + survey.no >= voters_.quorum())
          survey.ends = std::min(survey.ends, context_.now + (is_decided ? Duration{} : straggler_wait));
      });
}

Id MajorityCore::status() {
  return survey(
      {.replies = std::vector<wire::BrokerFrame>(context_.config.brokers.size())},
      [](GroupCore& voter) { return voter.status(); },
      [this](Survey& survey, std::size_t index, Outcome& answer) {
        std::move(answer.replies.begin(), answer.replies.end(),
                  &survey.outcome.replies[voters_.first_link(index)]);
        survey.ends = std::min(survey.ends, context_.now + 2 * straggler_wait);
      });
}

Id MajorityCore::survey(Outcome outcome, const std::function<Id(GroupCore&)>& ask,
                        const std::function<void(Survey&, std::size_t, Outcome&)>& count) {
  const Id call = outcome.call = context_.next_id();
  surveys_[call] = {std::move(outcome)};
  for (std::size_t index = 0; index < voters_.size(); ++index) {
    voters_.on_outcome(index, ask(voters_[index]), [this, call, index, count](Outcome& answer) {
      const auto found = surveys_.find(call);
      if (found == surveys_.end()) return;
      ++found->second.ended;
      count(found->second, index, answer);
    });
  }
  return call;
}

void MajorityCore::close() {
  context_.config.logs = false;  // The rest is what its user asked for.
  for (const auto& [id, attempt] : std::map(attempts_)) {
    attempt.ballot->fail(closed_error());
    changed(id);
  }
  for (std::size_t index = 0; index < voters_.size(); ++index) voters_[index].close();
  voters_.collect();
}

bool MajorityCore::is_closed() const {
  for (std::size_t index = 0; index < voters_.size(); ++index) {
    if (!voters_[index].is_closed() && voters_[index].is_reachable()) return false;
  }
  return true;
}

void MajorityCore::receive(Link link, wire::BrokerFrame frame) {
  const auto [voter, own_link] = voters_.behind(link);
  voter.receive(own_link, std::move(frame));
  voters_.collect();
}

void MajorityCore::greeted(Link link) {
  const auto [voter, own_link] = voters_.behind(link);
  voter.greeted(own_link);
}

void MajorityCore::send_failed(Link link) {
  const auto [voter, own_link] = voters_.behind(link);
  voter.send_failed(own_link);
}

void MajorityCore::link_down(Link link) {
  const auto [voter, own_link] = voters_.behind(link);
  voter.link_down(own_link);
}

void MajorityCore::note_problem(Link link, std::string problem) {
  const auto [voter, own_link] = voters_.behind(link);
  voter.note_problem(own_link, std::move(problem));
}

void MajorityCore::garbled(Link link, const Error& error) {
  const auto [voter, own_link] = voters_.behind(link);
  voter.garbled(own_link, error);
}

MajorityCore::Attempt* MajorityCore::attempt_of(Id entry) {
  const auto found = entries_.find(entry);
  return found == entries_.end() ? nullptr : &attempts_.at(found->second);
}

std::vector<Id> MajorityCore::same_owner_and_name(const Wish& wish) const {
  std::vector<Id> ids;
  const auto end = by_owner_.upper_bound({wish.owner, wish.terms.name, UINT64_MAX});
  for (auto it = by_owner_.lower_bound({wish.owner, wish.terms.name, 0}); it != end; ++it)
    ids.push_back(std::get<Id>(*it));
  return ids;
}

void MajorityCore::erase(Id id) {
  const auto attempt = attempts_.extract(id);
  const Wish& wish = attempt.mapped().ballot->wish();
  by_owner_.erase({wish.owner, wish.terms.name, id});
  deadlines_.set(id, attempt.mapped().timer, never);
}

void MajorityCore::answer_when_tallied(Id call, const std::vector<Id>& calls, std::size_t needed) {
  voters_.tally(calls, needed, [this, call](std::optional<Error> error) {
    context_.output.outcomes.push_back({call, std::move(error)});
  });
}

}  // namespace baton::client
