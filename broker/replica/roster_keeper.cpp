#include "broker/replica/roster_keeper.h"

#include "common/base/backoff.h"

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

// Reading shows a forced takeover, and a broken arbiter before it is needed.
constexpr Duration read_interval = 500ms;
constexpr Duration retry_interval = 100ms;

// A full arbiter still answers reads. Each test costs it a write to its disk, so they are rarer.
constexpr Duration write_test_interval = 5s;

}  // namespace

// A broker with no data cannot know the group's arrangement before a member tells it.
bool RosterKeeper::is_of_this_arrangement(const Roster& roster) const {
  const Membership& membership = member_.membership();
  return membership.owns(roster) ||
         (member_.group().epoch.number == 0 && membership.arrangement().changes == 0);
}

void RosterKeeper::start_over(Time now) {
  known_ = member_.membership().arrangement().opening;
  last_read_ = expected_ = {};
  proposed_.reset();
  overwriting_ = lost_ = in_flight_ = false;
  failure_ = write_failure_ = std::nullopt;
  failures_in_a_row_ = 0;
  ++calls_;
  answered_as_of_ = tested_as_of_ = {};
  next_request_ = now;
}

void RosterKeeper::learn(const Roster& roster) {
  const std::uint64_t group = member_.group().epoch.group;
  if (roster.empty() || (group != 0 && roster.epoch.group != group) || !is_of_this_arrangement(roster))
    return;
  if (is_of_this_arrangement(known_) && !known_.is_older_than(roster)) return;
  known_ = roster;
  if (expected_.is_older_than(known_)) proposed_.reset();
}

void RosterKeeper::propose(Roster next, bool overwriting, Time now) {
  const Membership& membership = member_.membership();
  next.version = (membership.owns(known_) ? known_ : membership.arrangement().opening).version + 1;
  if (!member_.has_arbiter()) {
    known_ = std::move(next);
    return;
  }
  overwriting_ = overwriting;
  expected_ = overwriting ? last_read_ : known_;
  proposed_ = std::move(next);
  next_request_ = now;
}

bool RosterKeeper::read_since(Time time, Time now) {
  if (!member_.has_arbiter() || answered_as_of_ >= time) return true;
  if (asked_at_ < time || !failure_) next_request_ = std::min(next_request_, now);
  return false;
}

bool RosterKeeper::tested_since(Time time, Time now) {
  if (!member_.has_arbiter() || tested_as_of_ >= time) return true;
  if (in_flight_ && is_testing_ && asked_at_ >= time) return false;
  next_test_ = now;
  if (!failure_) next_request_ = std::min(next_request_, now);
  return false;
}

bool RosterKeeper::is_record_foreign() const {
  const std::uint64_t group = member_.group().epoch.group;
  return !last_read_.empty() && group != 0 && last_read_.epoch.group != group;
}

void RosterKeeper::receive(const ArbiterReply& reply, Time now) {
  if (reply.call != calls_) return;
  in_flight_ = false;
  failure_ = reply.failure;
  if (failure_) {
    next_request_ = now + backoff(retry_interval, failures_in_a_row_++, read_interval, member_.id());
    return;
  }
  failures_in_a_row_ = 0;
  if (is_testing_) {
    write_failure_ = reply.write_failure;
    tested_as_of_ = asked_at_;
    next_test_ = write_failure_ ? now : now + write_test_interval;
  }
  last_read_ = reply.roster;
  answered_as_of_ = asked_at_;
  // Against what was known at the asking, since the answer may be older than news from a peer.
  lost_ = is_record_foreign() || !is_of_this_arrangement(reply.roster) ||
          reply.roster.is_older_than(known_when_asked_);
  if (!lost_) learn(reply.roster);
  if (overwriting_ && reply.roster != expected_) proposed_.reset();
}

void RosterKeeper::flush(Time now) {
  if (deadline() > now) return;
  is_testing_ = !proposed_ && next_test_ <= now;
  output_.to_arbiter = {expected_, proposed_, is_testing_, member_.membership().arbiter().text, ++calls_};
  in_flight_ = true;
  asked_at_ = now;
  next_request_ = now + read_interval;
  const Roster from_store{member_.group().epoch};
  known_when_asked_ = known_.is_older_than(from_store) ? from_store : known_;
}

}  // namespace baton::broker
