// A ballot up to its majority.
#include <algorithm>

#include "client/core/majority/ballot.h"

namespace baton::client {
namespace {

using namespace std::chrono_literals;

constexpr Duration split_grace = 1ms;       // The grants of one hand-over come within this of each other.
constexpr Duration straggler_grace = 50ms;  // How long a try waits for a live voter that could tip it.
constexpr Duration ask_again_after = 500ms;
constexpr Duration useless_vote_limit = 1s;
constexpr int most_splits = 3;
constexpr int most_spent_votes = 20;

// Rivals must agree on who gives way, however each has listed the voters, so the order is by group id.
bool precedes(Voters& voters, std::size_t one, std::size_t other) {
  return std::pair(voters[one].epoch().group, one) < std::pair(voters[other].epoch().group, other);
}

}  // namespace

Ballot::Ballot(Context& context, Voters& voters, std::minstd_rand& random, ClaimSpec spec,
               std::function<void()> changed)
    : context_(context),
      voters_(voters),
      random_(random),
      spec_(std::move(spec)),
      changed_(std::move(changed)),
      votes_(voters.size()),
      ended_votes_(voters.size()),
      accepted_ttl_(spec_.terms.ttl),
      spent_votes_(voters.size()),
      give_up_at_(context.now + context.config.connect_timeout),
      round_at_(context.now) {
  if (spec_.timeout > Duration{}) timeout_at_ = context.now + *spec_.timeout;
}

void Ballot::review() {
  deadline_ = never;
  if (waiting() && is_due(timeout_at_)) give_up();
  if (state_ == State::resting && is_due(round_at_)) state_ = State::voting;
  if (state_ == State::voting) vote();
  if (state_ == State::confirming || state_ == State::held) confirm();
  if (state_ == State::resting) deadline_ = std::min(deadline_, round_at_);
  if (state_ == State::voting || state_ == State::confirming ||
      (state_ == State::held && spec_.terms.ttl == Duration{}))
    ask_where_due();
  changed_();
}

// If not, the deadline makes sure that it is asked again then.
bool Ballot::is_due(Time time) {
  if (time > context_.now) deadline_ = std::min(deadline_, time);
  return time <= context_.now;
}

Voters::Handler Ballot::handler(std::function<void(Outcome&)> handle) {
  return [weak = weak_from_this(), handle = std::move(handle)](Outcome& outcome) {
    const std::shared_ptr<Ballot> ballot = weak.lock();
    if (!ballot) return;
    handle(outcome);
    ballot->review();
  };
}

// A holder queues for the votes that it lacks too, so that it can outlive one voter after another.
void Ballot::ask_where_due() {
  const bool queues = state_ == State::held || spec_.queues();
  for (std::size_t index = 0; index < votes_.size(); ++index) {
    Vote& vote = votes_[index];
    const bool answered_no = vote.state == Vote::State::busy || vote.state == Vote::State::failed;
    if ((vote.state != Vote::State::idle && !(answered_no && queues)) || !is_due(vote.since)) continue;
    vote.state = Vote::State::asked;
    vote.id =
        voters_[index].acquire({.terms = spec_.terms, .timeout = queues ? std::nullopt : std::optional(0us)});
    voters_.on_outcome(index, vote.id,
                       handler([this, index](const Outcome& outcome) { answered(index, outcome); }));
  }
}

void Ballot::answered(std::size_t index, const Outcome& outcome) {
  Vote& vote = votes_[index];
  if (outcome.error) {
    const ErrorCode code = outcome.error->code();
    vote.state = code == ErrorCode::busy ? Vote::State::busy : Vote::State::failed;
    vote.since = context_.now + (code == ErrorCode::busy ? 0ms : ask_again_after);
    const bool is_denied = code == ErrorCode::not_permitted && voters_.is_denied();
    const bool is_too_old =
        code == ErrorCode::protocol && count(Vote::State::failed) > votes_.size() - voters_.quorum();
    if ((code == ErrorCode::invalid_argument || is_denied || is_too_old) && waiting()) fail(*outcome.error);
    return;
  }
  const Duration left = voters_[index].remaining(vote.id);
  if (waiting() && is_ttl_hopeless(index, left)) {
    return fail({ErrorCode::no_majority, "no majority: a TTL of " + format_duration(spec_.terms.ttl) +
                                             " runs out before the brokers can agree. Use a longer one"});
  }
  // Its end may have come with it, or before the handler for that was set.
  if (left == Duration{}) return drop(index, split_grace);
  vote = {Vote::State::granted, vote.id, outcome.token, outcome.young, vote.probing, context_.now};
  // A vote that could not be confirmed is lost only later, when another may have taken its place.
  const Voters::Handler lose = handler([this, index, id = vote.id](Outcome&) {
    if (votes_[index].id == id) vote_ended(index);
  });
  voters_.on_loss(index, vote.id, [lose] {
    Outcome none;
    lose(none);
  });
  // What it gave back while it lacked this one is now worth having.
  for (std::size_t later = 0; later < votes_.size(); ++later) {
    if (precedes(voters_, index, later) && votes_[later].state == Vote::State::idle)
      votes_[later].since = context_.now;
  }
}

// Confirming takes a second round trip, so votes that come more than half spent may never add up.
bool Ballot::is_ttl_hopeless(std::size_t index, Duration left) {
  const Duration ttl = std::min(spec_.terms.ttl, context_.config.session_timeout / 2);
  spent_votes_[index] = left < ttl / 2 ? spent_votes_[index] + 1 : 0;
  const std::size_t too_far = std::count_if(spent_votes_.begin(), spent_votes_.end(),
                                            [](int spent) { return spent >= most_spent_votes; });
  return votes_.size() - too_far < voters_.quorum();
}

void Ballot::vote() {
  // A young voter may have forgotten a hold. If all say yes, so do the others that the holder had.
  if (count_trusted() >= voters_.quorum() || count(Vote::State::granted) == votes_.size()) return win();
  if (!spec_.queues()) return settle_round();
  if (voters_.count_reachable() >= voters_.quorum() &&
      count(Vote::State::failed) <= votes_.size() - voters_.quorum()) {
    if (is_due(round_at_ + resend_interval)) give_up_at_ = never;
  }
  is_due(give_up_at_) ? fail(voters_.no_majority()) : settle_split();
}

void Ballot::settle_round() {
  const std::size_t yes = count(Vote::State::granted);
  const std::size_t busy = count(Vote::State::busy);
  std::size_t may_tip = 0;
  for (std::size_t index = 0; index < votes_.size(); ++index) {
    may_tip += votes_[index].state == Vote::State::asked && voters_[index].is_reachable() ? 1 : 0;
  }
  const bool refused = busy != 0 && yes + busy >= voters_.quorum();
  if (refused) {
    if (count_trusted() + may_tip >= voters_.quorum() && !is_due(round_at_ + straggler_grace)) return;
    give_up_at_ = never;
  } else if (count(Vote::State::asked) + count(Vote::State::idle) != 0 && !is_due(give_up_at_)) {
    return;
  } else if (spec_.tries_once() || give_up_at_ != never) {
    return give_up();
  }
  // Tries that split the vote between them would otherwise all call a free lock busy.
  if (spec_.tries_once() && (yes == 0 || ++splits_ == most_splits)) return fail(busy_error(spec_));
  drop_all();
  state_ = State::resting;
  round_at_ =
      context_.now + (spec_.tries_once() ? 1ms + Duration(random_() % 20'000) : spec_.next_poll(random_));
}

void Ballot::settle_split() {
  const bool can_win = voters_.count_reachable() >= voters_.quorum();
  // It grows, in case the earlier voter's vote is with a dead client and the later ones are just slow.
  const Duration grace = split_grace * (1 << std::min(splits_, 8));
  for (std::size_t index = 0; index < votes_.size(); ++index) {
    const Vote& vote = votes_[index];
    if (!vote.is_yes()) continue;
    // A young voter grows old, and another client may reach the voters that this one cannot.
    if ((vote.young || !can_win) && is_due(vote.since + useless_vote_limit)) {
      drop(index, can_win ? 0ms : ask_again_after);
      continue;
    }
    deadline_ = std::min(deadline_, context_.now + useless_vote_limit);
    for (std::size_t earlier = 0; earlier < votes_.size(); ++earlier) {
      if (!precedes(voters_, earlier, index)) continue;
      if (votes_[earlier].state == Vote::State::asked && is_due(vote.since + grace)) probe(earlier);
    }
  }
}

// Any question will do. An answer shows that the voter is live, and that its vote is with someone else.
void Ballot::probe(std::size_t index) {
  if (std::exchange(votes_[index].probing, true)) return;
  voters_.on_outcome(
      index, voters_[index].check(spec_.terms.name, 0), handler([this, index](const Outcome& outcome) {
        votes_[index].probing = false;
        if (outcome.error || state_ != State::voting || votes_[index].state != Vote::State::asked) return;
        bool gave_way = false;
        for (std::size_t later = 0; later < votes_.size(); ++later) {
          if (!precedes(voters_, index, later) || !votes_[later].is_yes()) continue;
          drop(later, ask_again_after);
          gave_way = true;
        }
        splits_ += gave_way ? 1 : 0;
      }));
}

void Ballot::give_up() {
  const bool only_young = count(Vote::State::granted) >= voters_.quorum() && count(Vote::State::busy) == 0 &&
                          (voters_.count_reachable() < votes_.size() || !spec_.queues());
  if (only_young) {
    return fail(voters_.no_majority(
        ", and all of them while one has a store younger than its longest session timeout"));
  }
  const bool timed_out = timeout_at_ <= context_.now && count_working() >= voters_.quorum();
  if (timed_out) return fail(timeout_error(spec_));
  fail(voters_.no_majority(voters_.count_reachable() >= voters_.quorum() ? " to be up, and not recovering"
                                                                         : ""));
}

// The voters that have given their vote, or would if no other client had it.
std::size_t Ballot::count_working() {
  std::size_t working = 0;
  for (std::size_t index = 0; index < votes_.size(); ++index) {
    const Vote& vote = votes_[index];
    const bool is_held_up = vote.state == Vote::State::asked && voters_[index].is_held_up(vote.id);
    if (voters_[index].is_reachable() && vote.state != Vote::State::failed && !is_held_up) ++working;
  }
  return working;
}

void Ballot::fail(Error error) {
  drop_all();
  state_ = waiting() ? State::failed : State::lost;
  error_ = std::move(error);
}

void Ballot::drop(std::size_t index, Duration pause) {
  Vote& vote = votes_[index];
  if (vote.id != 0) voters_.forget(index, vote.id);
  vote = {.probing = vote.probing, .since = context_.now + pause};
}

void Ballot::drop_all() {
  for (std::size_t index = 0; index < votes_.size(); ++index) {
    drop(index, {});
    give_back_ended_vote(index);
  }
}

std::size_t Ballot::count(Vote::State state) const {
  return std::count_if(votes_.begin(), votes_.end(),
                       [state](const Vote& vote) { return vote.state == state; });
}

std::size_t Ballot::count_trusted() const {
  return std::count_if(votes_.begin(), votes_.end(),
                       [](const Vote& vote) { return vote.is_yes() && !vote.young; });
}

}  // namespace baton::client
