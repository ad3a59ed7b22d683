#pragma once

#include <memory>

#include "client/core/majority/voters.h"

namespace baton::client {

// One acquire in majority mode, and the hold that it becomes. A vote is a hold at one voter.
//
// A blocking acquire queues at every voter, and sleeps until their grants are pushed. When the votes split,
// a client gives back those that lie beyond a live voter that it lacks. So whoever has the first live
// voter keeps collecting, nobody waits in a circle, and a silent voter delays nobody.
// ballot_vote.cpp takes it up to its grant, and ballot_hold.cpp from there on.
class Ballot : public std::enable_shared_from_this<Ballot> {
 public:
  enum class State : std::uint8_t { voting, resting, confirming, held, lost, failed };

  // `changed` runs after each event, when the state or the deadline may be new.
  Ballot(Context& context, Voters& voters, std::minstd_rand& random, ClaimSpec spec,
         std::function<void()> changed);

  void review();
  void fail(Error error);
  [[nodiscard]] Time deadline() const { return deadline_; }

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] bool waiting() const { return state_ < State::held; }
  [[nodiscard]] const ClaimSpec& spec() const { return spec_; }
  [[nodiscard]] wire::Token token() const { return token_; }
  [[nodiscard]] const std::optional<Error>& error() const { return error_; }

  [[nodiscard]] Duration remaining();

  // Each returns the calls that it made, for a tally.
  std::vector<Id> renew(Duration ttl);
  std::vector<Id> release(bool confirmed);

  // Call it when the tally of a renewal is in.
  void renewal_ended(Duration ttl, const std::optional<Error>& error);

 private:
  struct Vote {
    enum class State : std::uint8_t { idle, asked, busy, failed, granted, confirming, confirmed };
    State state = State::idle;
    Id id = 0;
    wire::Token token = 0;
    bool young = false;
    bool probing = false;
    Time since;  // Of its grant, or if idle or failed, of its next ask.

    [[nodiscard]] bool is_yes() const { return state >= State::granted; }
  };

  [[nodiscard]] std::size_t count(Vote::State state) const;
  [[nodiscard]] std::size_t count_trusted() const;
  [[nodiscard]] bool is_due(Time time);
  Voters::Handler handler(std::function<void(Outcome&)> handle);

  void ask_where_due();
  void answered(std::size_t index, const Outcome& outcome);
  bool is_ttl_hopeless(std::size_t index, Duration left);
  void drop(std::size_t index, Duration pause);
  void drop_all();
  void vote();
  void settle_round();
  void settle_split();
  void probe(std::size_t index);
  void give_up();
  [[nodiscard]] std::size_t count_working();

  void win();
  void confirm();
  void confirm(std::size_t index);
  void vote_ended(std::size_t index);
  void give_back_ended_vote(std::size_t index);

  Context& context_;
  Voters& voters_;
  std::minstd_rand& random_;
  ClaimSpec spec_;
  std::function<void()> changed_;
  std::vector<Vote> votes_;
  std::vector<Id> ended_votes_;  // The last that each voter took away while the lock was held.
  Duration accepted_ttl_;
  std::vector<int> spent_votes_;  // In a row, from each voter.
  State state_ = State::voting;
  wire::Token token_ = 0;
  std::optional<Error> error_;

  Time deadline_ = never;
  Time timeout_at_ = never;
  Time give_up_at_;  // Until a majority has answered.
  Time round_at_;    // When this round of tries began, or while resting, when the next will.
  int splits_ = 0;
};

}  // namespace baton::client
