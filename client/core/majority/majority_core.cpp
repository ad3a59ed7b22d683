#include "client/core/majority/majority_core.h"

namespace baton::client {
namespace {

Error refusal_of(Feature feature) {
  const char* why = "listings and operators' commands are each broker's own: name one group, in `brokers`";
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
    case Feature::jobs:
      why =
          "it has no definitions, priorities, rates, newest-wins or running once: the brokers share no queue "
          "and "
          "no memory. Use one group";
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

Id MajorityCore::acquire(ClaimSpec&& spec) {
  if (spec.is_permit()) throw refusal_of(Feature::semaphores);
  if (spec.detached || is_stored(spec.terms)) throw refusal_of(Feature::detached_holds);
  if (spec.terms.job) throw refusal_of(Feature::jobs);
  if (!spec.also.empty()) throw refusal_of(Feature::several_names);
  const Id call = context_.next_id();
  const auto ballot =
      std::make_shared<Ballot>(context_, voters_, random_, std::move(spec), [this, call] { changed(call); });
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
    context_.log_loss(ballot.spec().terms.name,
                      "it no longer has a majority's votes: their TTLs or sessions ended");
    context_.output.lost.push_back(id);
    return;
  }
  if (ballot.state() == Ballot::State::failed) {
    context_.output.outcomes.push_back({id, ballot.error()});
    return erase(id);
  }
  context_.grant(id, ballot.token());
}

void MajorityCore::cancel(Id call) {
  const auto found = attempts_.find(call);
  if (found == attempts_.end() || !found->second.ballot->waiting()) return;
  found->second.ballot->fail(cancelled_error(found->second.ballot->spec()));
  changed(call);
}

Id MajorityCore::renew(Id hold, std::optional<Duration> ttl) {
  const Id call = context_.next_id();
  if (remaining(hold) == Duration{})
    return context_.fail(call, {ErrorCode::lost, "the lock was lost or released"}), call;
  const std::shared_ptr<Ballot>& ballot = attempts_.at(hold).ballot;
  const Duration length = ttl.value_or(ballot->spec().terms.ttl);
  if (length == Duration{}) return context_.succeed(call), call;
  voters_.tally(ballot->renew(length), voters_.quorum(),
                [this, call, length, weak = std::weak_ptr(ballot)](std::optional<Error> error) {
                  if (const auto renewed = weak.lock()) renewed->renewal_ended(length, error);
                  context_.output.outcomes.push_back({call, std::move(error)});
                });
  return call;
}

Id MajorityCore::release(Id hold) {
  const Id call = context_.next_id();
  const bool lost = is_lost(hold);
  if (lost) context_.fail(call, lost_error(spec_of(hold)));
  const std::vector<Id> calls = leave(hold, !lost);
  // It is done once a majority is free of it, and the voters that never had it count.
  const auto without = static_cast<std::size_t>(std::count(calls.begin(), calls.end(), 0));
  if (!lost)
    calls.empty() ? context_.succeed(call) : answer_when_tallied(call, calls, voters_.quorum() - without);
  return call;
}

// Returns the voters' calls.
std::vector<Id> MajorityCore::leave(Id hold, bool confirmed) {
  Ballot* ballot = ballot_of(hold);
  if (ballot == nullptr) return {};
  std::vector<Id> calls = ballot->release(confirmed);
  erase(hold);
  return calls;
}

Duration MajorityCore::remaining(Id hold) {
  Ballot* ballot = ballot_of(hold);
  return ballot != nullptr ? ballot->remaining() : Duration{};
}

bool MajorityCore::is_lost(Id hold) {
  const Ballot* ballot = ballot_of(hold);
  return ballot != nullptr && ballot->state() == Ballot::State::lost;
}

Id MajorityCore::convert(Id /*hold*/, bool /*shared*/) { throw refusal_of(Feature::conversions); }

Id MajorityCore::sleep(Id /*hold*/, const std::string& /*condition*/, std::optional<Duration> /*timeout*/) {
  throw refusal_of(Feature::conditions);
}

Id MajorityCore::notify(Id /*hold*/, const std::string& /*condition*/, bool /*all*/) {
  throw refusal_of(Feature::conditions);
}

Id MajorityCore::connect() {
  const Id call = context_.next_id();
  std::vector<Id> calls;
  calls.reserve(voters_.size());
  for (std::size_t index = 0; index < voters_.size(); ++index) calls.push_back(voters_[index].connect());
  answer_when_tallied(call, calls, voters_.quorum());
  return call;
}

// Either answer takes a majority. Once that many have spoken, it waits only briefly for the rest.
Id MajorityCore::check(const std::string& name, wire::Token token) {
  return survey(
      {}, [&](GroupCore& voter) { return voter.check(name, token); },
      [this](Survey& survey, std::size_t, const Outcome& answer) {
        if (!answer.error) ++(answer.yes ? survey.yes : survey.no);
        // Where the answers differ, the silent voters could tip it either way.
        const bool is_decided = std::max(survey.yes, survey.no) >= voters_.quorum();
        survey.outcome.yes = survey.yes > survey.no;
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

Ballot* MajorityCore::ballot_of(Id hold) {
  const auto found = attempts_.find(hold);
  return found == attempts_.end() || found->second.ballot->waiting() ? nullptr : found->second.ballot.get();
}

void MajorityCore::erase(Id id) {
  const auto attempt = attempts_.extract(id);
  deadlines_.set(id, attempt.mapped().timer, never);
}

void MajorityCore::answer_when_tallied(Id call, const std::vector<Id>& calls, std::size_t needed) {
  voters_.tally(calls, needed, [this, call](std::optional<Error> error) {
    context_.output.outcomes.push_back({call, std::move(error)});
  });
}

}  // namespace baton::client
