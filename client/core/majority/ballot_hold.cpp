// A ballot from its majority on.
#include <algorithm>

#include "client/core/majority/ballot.h"

namespace baton::client {
namespace {

// A vote that came earlier than this before the majority has its TTL restarted.
constexpr Duration fresh_for = std::chrono::milliseconds(10);

}  // namespace

void Ballot::win() {
  std::set<std::uint64_t> groups;
  for (std::size_t index = 0; index < votes_.size(); ++index) {
    const std::uint64_t group = voters_[index].epoch().group;
    if (group != 0 && !groups.insert(group).second) {
      return fail({ErrorCode::invalid_argument,
                   "two of the majority's entries are one broker or group: list each once"});
    }
    if (votes_[index].is_yes()) token_ = std::max(token_, votes_[index].token);
  }
  state_ = State::confirming;
}

// The token is handed out only once a majority's counters have reached it, since the next holder's majority
// shares a voter with that one, and so gets a greater token. Usually the counters agree already.
void Ballot::confirm() {
  for (std::size_t index = 0; index < votes_.size(); ++index) {
    if (votes_[index].state == Vote::State::granted) confirm(index);
  }
  if (count(Vote::State::confirmed) >= voters_.quorum()) state_ = State::held;
}

void Ballot::confirm(std::size_t index) {
  Vote& vote = votes_[index];
  const bool is_stale = spec_.terms.ttl != Duration{} && context_.now - vote.since > fresh_for;
  vote.state = vote.token == token_ && !is_stale ? Vote::State::confirmed : Vote::State::confirming;
  if (vote.state == Vote::State::confirmed) return;
  if (is_stale) voters_[index].renew(vote.id, std::nullopt);
  voters_.on_outcome(index, voters_[index].raise(vote.id, token_),
                     handler([this, index, id = vote.id](const Outcome& outcome) {
                       if (votes_[index].id != id) return;
                       if (!outcome.error) {
                         votes_[index].state = Vote::State::confirmed;
                       } else if (outcome.error->code() == ErrorCode::invalid_argument && waiting()) {
                         fail(*outcome.error);
                       } else {
                         vote_ended(index);
                       }
                     }));
}

void Ballot::vote_ended(std::size_t index) {
  if (state_ == State::confirming) {
    // Another may have held the lock in the gap, so the token is worthless.
    drop_all();
    state_ = State::voting;
    round_at_ = context_.now;
    return;
  }
  if (state_ == State::voting) return drop(index, {});
  votes_[index].state = Vote::State::failed;
  if (state_ == State::held && count(Vote::State::confirmed) >= voters_.quorum()) {
    // The holder may count on a remaining() that this vote was part of. So an evicted vote is not given back
    // now, and passes on only when its lease ends.
    give_back_ended_vote(index);
    ended_votes_[index] = std::exchange(votes_[index].id, 0);
    return drop(index, resend_interval);
  }
  // The votes stay until the release, since the holder may still be winding down.
  state_ = State::lost;
  for (std::size_t other = 0; other < votes_.size(); ++other) {
    if (votes_[other].state == Vote::State::asked) drop(other, {});
  }
}

void Ballot::give_back_ended_vote(std::size_t index) {
  if (const Id vote = std::exchange(ended_votes_[index], 0)) voters_.forget(index, vote);
}

Duration Ballot::remaining() {
  if (state_ != State::held) return {};
  std::vector<Duration> left(votes_.size());
  for (std::size_t index = 0; index < votes_.size(); ++index) {
    if (votes_[index].state == Vote::State::confirmed)
      left[index] = voters_[index].remaining(votes_[index].id);
  }
  std::sort(left.begin(), left.end(), std::greater());
  return left[voters_.quorum() - 1];
}

std::vector<Id> Ballot::renew(Duration ttl) {
  const bool is_new = std::exchange(spec_.terms.ttl, ttl) != ttl;
  std::vector<Id> calls(votes_.size());
  for (std::size_t index = 0; index < votes_.size(); ++index) {
    if (votes_[index].is_yes()) {
      calls[index] = voters_[index].renew(votes_[index].id, ttl);
    } else if (is_new) {
      drop(index, {});  // It would come with the old TTL.
    }
  }
  return calls;
}

void Ballot::renewal_ended(Duration ttl, const std::optional<Error>& error) {
  if (!error || !is_refusal(*error)) {
    accepted_ttl_ = ttl;
  } else if (spec_.terms.ttl == ttl && state_ == State::held) {
    spec_.terms.ttl = accepted_ttl_;
    review();
  }
}

std::vector<Id> Ballot::release(bool confirmed) {
  std::vector<Id> calls(votes_.size());
  for (std::size_t index = 0; confirmed && index < votes_.size(); ++index) {
    if (votes_[index].is_yes()) calls[index] = voters_[index].release(votes_[index].id);
  }
  drop_all();
  return calls;
}

}  // namespace baton::client
