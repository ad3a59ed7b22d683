// What a member has while it is a standby, and while it is primary. Each role's state goes with the role.
#pragma once

#include "broker/replica/standbys.h"
#include "broker/replica/succession.h"

namespace baton::broker {

class StandbyRole {
 public:
  StandbyRole(Member& member, ReplicaOutput& output, const Peers& peers, RosterKeeper& roster,
              GroupClock& clock, Time now);

  // Follows the primary. If there is none, it returns a takeover once that has been won.
  std::optional<Takeover> act(bool may_lead, Time now);

  // Ends the mirror, and gives what the new epoch starts from.
  Inheritance bequeath(const Takeover& takeover, bool has_rebooted, GroupTime now);

  void describe(std::vector<std::string>& notes, Time now) const;

  Mirror& mirror() { return mirror_; }
  Succession& succession() { return succession_; }
  [[nodiscard]] const Succession& succession() const { return succession_; }

 private:
  Member& member_;
  ReplicaOutput& output_;
  const Peers& peers_;
  Mirror mirror_;
  Succession succession_;
};

class PrimaryRole {
 public:
  PrimaryRole(Member& member, ReplicaOutput& output, const Peers& peers, RosterKeeper& roster, Tally& tally,
              const Inheritance& from, GroupClock clock, Time now);

  // Replies to clients, and feeds the standbys.
  void act(bool may_add_standby, Time now);

  // Why this broker can no longer be primary, or nothing.
  [[nodiscard]] Problem rival() const;

  // While the disk fails, the position that a successor must have stored. Handing over to any other could
  // leave two full disks, and no primary.
  std::optional<std::uint64_t> note_disk(bool is_failing);

  [[nodiscard]] std::uint64_t position() const { return journal_.position(); }
  Primary& primary() { return primary_; }
  [[nodiscard]] const Primary& primary() const { return primary_; }
  Standbys& standbys() { return standbys_; }
  [[nodiscard]] const Standbys& standbys() const { return standbys_; }

 private:
  const Member& member_;
  const Peers& peers_;
  const RosterKeeper& roster_;
  GroupClock clock_;
  Journal journal_;
  Primary primary_;
  Standbys standbys_;
  std::optional<std::uint64_t> disk_failed_at_;
};

}  // namespace baton::broker
