#include "broker/replica/roles.h"

#include <fmt/core.h>

#include "broker/replica/lease_bound.h"

namespace baton::broker {

StandbyRole::StandbyRole(Member& member, ReplicaOutput& output, const Peers& peers, RosterKeeper& roster,
                         GroupClock& clock, Time now)
    : member_(member),
      output_(output),
      peers_(peers),
      mirror_(member, output, clock),
      succession_(member, output, peers, roster, mirror_, now) {}

std::optional<Takeover> StandbyRole::act(bool may_lead, Time now) {
  // The mirror is not flushed, so the old primary gets no acknowledgement from here on.
  if (auto takeover = succession_.advance(may_lead, now)) return takeover;
  if (member_.is_alone()) return std::nullopt;
  const Peer* leader = succession_.leader();
  // A later epoch ends a pledge, so the arrangement that it runs under must be stored first.
  const bool may_follow = leader != nullptr && member_.membership().owns(leader->beat.roster);
  if (may_follow && !peers_.mismatch(*leader) && !mirror_.follows(*leader)) {
    output_.say(Severity::info, fmt::format("standby of {}, which is primary in epoch {}",
                                            peers_.name_of(*leader), leader->beat.epoch.number));
    mirror_.follow(*leader, now);
  }
  if (leader != nullptr && leader->hello && leader->beat.epoch == member_.group().epoch)
    remember_cap(member_, leader->hello->cap);
  mirror_.flush(now);
  return std::nullopt;
}

Inheritance StandbyRole::bequeath(const Takeover& takeover, bool has_rebooted, GroupTime now) {
  std::optional<Ledger> mirrored = mirror_.take();
  Inheritance from{mirrored ? std::move(*mirrored) : Ledger(member_.store().ledger())};
  GroupRecord& group = from.ledger.group;
  from.complete = mirrored && group.mirrors_are_complete && !takeover.blind &&
                  group.epoch.number + 1 == takeover.epoch.number;
  if (group.epoch.number == 0 || takeover.blind || member_.origin() != Origin::home)
    group.ceiling = std::max(group.ceiling, member_.config().wall_clock());
  const GroupTime after_every_lease = now + takeover.longest_lease + takeover.longest_lease / 50;
  if (takeover.blind) group.quiet_until = std::max(group.quiet_until, after_every_lease);
  if (group.epoch.number == 0) group.young_until = after_every_lease;
  if (has_rebooted && !mirrored) group.timeline = takeover.epoch.number;
  group.epoch = takeover.epoch;
  return from;
}

void StandbyRole::describe(std::vector<std::string>& notes, Time now) const {
  if (succession_.needs()) notes.push_back(*succession_.needs());
  const Peer* leader = succession_.leader();
  if (leader != nullptr && !member_.is_alone() && mirror_.ignored_for(now) > 3 * timing::silence) {
    notes.push_back(peers_.name_of(*leader) +
                    " sends no snapshot: is this broker in its --peer list, and can it reach our ports?");
  }
}

PrimaryRole::PrimaryRole(Member& member, ReplicaOutput& output, const Peers& peers, RosterKeeper& roster,
                         Tally& tally, const Inheritance& from, GroupClock clock, Time now)
    : member_(member),
      peers_(peers),
      roster_(roster),
      clock_(clock),
      journal_(member.store(), member.config().sync),
      primary_(journal_, output, tally, member.config().limits, from, clock.at(now),
               member.config().wall_clock,
               [&peers](wire::Revision revision) { return peers.consent_to(revision); }),
      standbys_(member, output, peers, roster, journal_, primary_, clock, now) {}

void PrimaryRole::act(bool may_add_standby, Time now) {
  standbys_.review(may_add_standby, now);
  primary_.flush(clock_.at(now));
  if (standbys_.must_publish()) standbys_.publish(now);
}

Problem PrimaryRole::rival() const {
  const wire::Epoch epoch = primary_.epoch();
  if (const Roster& roster = roster_.known(); roster.epoch != epoch) {
    return fmt::format("{} took over in epoch {}", peers_.name_of(roster.primary), roster.epoch.number);
  }
  if (member_.has_arbiter()) return std::nullopt;
  for (const Peer* peer : peers_.others()) {
    if (!peer->beat.led_epoch || peer->beat.epoch.group != epoch.group) continue;
    if (peer->beat.epoch == epoch) return peers_.name_of(*peer) + " took over in the same epoch";
    // It has restarted since, and so has no roster to say so.
    if (peer->beat.epoch.number > epoch.number && !member_.is_alone())
      return fmt::format("{} took over in epoch {}", peers_.name_of(*peer), peer->beat.epoch.number);
  }
  return std::nullopt;
}

std::optional<std::uint64_t> PrimaryRole::note_disk(bool is_failing) {
  disk_failed_at_ = is_failing ? std::optional(disk_failed_at_.value_or(position())) : std::nullopt;
  return disk_failed_at_;
}

}  // namespace baton::broker
