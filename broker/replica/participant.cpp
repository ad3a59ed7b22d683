#include "broker/replica/participant.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace baton::broker {

void Participant::heard(const Peer& peer, bool is_primary) {
  const std::uint64_t group = member_.group().epoch.group;
  if (!peer.hello || (group != 0 && peer.beat.epoch.group != group)) return;
  // Two empty members could keep teaching each other a change that was overruled, however often each is
  // wiped.
  if (group == 0 && peer.beat.epoch.number == 0) return;
  learn_outcome(peer, is_primary);
  if (!is_primary) consider(peer.hello->standing);
}

void Participant::learn_outcome(const Peer& peer, bool is_primary) {
  Membership& membership = member_.membership();
  const MembershipRecord& own = membership.latest();
  const peer::Standing& theirs = peer.hello->standing;
  const bool is_behind = Peers::reach_of(peer) < member_.group().epoch.number;
  if (theirs.arrangement.rank() > own.arrangement.rank()) {
    if (!is_behind) membership.adopt(theirs.arrangement, theirs.arrangement.alone);
    return;
  }
  if (peer.beat.primary && !is_behind && theirs.arrangement.rank() == own.arrangement.rank())
    membership.note_address(theirs.arrangement.arbiter);
  if (own.pledge.binding && own.pledge.attempt.by == peer.id && own.pledge.attempt.number <= theirs.ended) {
    membership.edit().pledge.binding = false;
    output_.say(Severity::info, peers_.name_of(peer) + " has called off the change");
  }
  // Its folder is a copy of the lone broker's, or another has been promoted in its place.
  if (own.arrangement.alone && !own.removed && !is_primary && peer.beat.primary && !theirs.removed &&
      !is_behind && theirs.arrangement.rank() == own.arrangement.rank()) {
    membership.edit().removed = true;
  }
}

void Participant::consider(const peer::Standing& theirs) {
  if (theirs.attempt <= considered_ || !may_pledge(theirs.attempt) ||
      theirs.arrangement.rank() != member_.membership().arrangement().rank()) {
    return;
  }
  considered_ = theirs.attempt;
  trial_ = {theirs.attempt, theirs.proposal};
  if (theirs.proposal.arbiter.arbitration != Arbitration::none)
    trial_->call = candidate_.ask({.tests_write = true, .arbiter = theirs.proposal.arbiter.text});
}

bool Participant::may_pledge(const AttemptId& attempt) const {
  const Membership& membership = member_.membership();
  return attempt > membership.latest().pledge.attempt && attempt.epoch >= member_.group().epoch.number &&
         !membership.is_changing() && !member_.has_lone_folder();
}

bool Participant::advance(bool is_primary) {
  keep_record_current();
  if (!trial_) return false;
  Problem fault;
  if (trial_->call != 0) {
    const std::optional<ArbiterReply> reply = candidate_.take(trial_->call);
    if (!reply) return false;
    fault = fault_of_arbiter(*reply);
  } else if (!trial_->proposal.alone && peers_.others().size() > 1) {
    fault = "--arbiter none is for exactly two brokers, and it has more in its --peer";
  }
  const Trial trial = *std::exchange(trial_, std::nullopt);
  if (fault) {
    objection_ = {trial.attempt, std::move(*fault)};
    return true;
  }
  if (is_primary || !may_pledge(trial.attempt)) return false;
  member_.membership().edit().pledge = {trial.attempt, true};
  output_.say(Severity::info,
              fmt::format("ready for the change that {} proposes, and waiting for its outcome",
                          peers_.name_of(trial.attempt.by)));
  return false;
}

Problem Participant::fault_of_arbiter(const ArbiterReply& reply) const {
  if (reply.failure || reply.write_failure) return reply.failure ? reply.failure : reply.write_failure;
  if (reply.roster == trial_->proposal.opening) return {};
  return fmt::format("it reaches another arbiter at {}: give an address that means the same on every machine",
                     escaped(trial_->proposal.arbiter.text));
}

void Participant::keep_record_current() {
  Membership& membership = member_.membership();
  const MembershipRecord& own = membership.latest();
  if (own.named_as != member_.id() && roster_.known().has_standby(member_.id()))
    membership.edit().named_as = member_.id();
  if (own.named_as != member_.id() && member_.group().primary == member_.id())
    membership.edit().named_as = member_.id();
  if (own.pledge.binding && !membership.is_pledged(member_.group().epoch.number))
    membership.edit().pledge.binding = false;
  // The flag has proved to be the arbiter's new address, so that is the one to tell other members.
  if (own.arrangement.changes != 0 && !membership.is_changing() && roster_.is_confirmed() &&
      own.arrangement.arbiter != membership.arbiter()) {
    membership.edit().arrangement.arbiter = membership.arbiter();
  }
}

}  // namespace baton::broker
