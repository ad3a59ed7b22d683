#pragma once

#include "broker/replica/arrangement.h"

namespace baton::broker {

// What a member stores about its place in the group. It is not mirrored.
struct MembershipRecord {
  Arrangement arrangement;
  std::vector<std::string> outdated_flags;  // Values of --arbiter that the arrangement overrules.
  bool removed = false;
  Pledge pledge;
  std::uint64_t attempts = 0;  // Its own.
  BrokerId named_as = 0;       // The id under which a roster last named it.
  BATON_MESSAGE(3, arrangement, outdated_flags, removed, pledge, attempts, named_as)
  bool operator==(const MembershipRecord&) const = default;

  // Release 0.1 would go by its flags, and take over at an arbiter that the group has left.
  [[nodiscard]] bool bars_release_0_1() const { return arrangement.changes != 0 || pledge.binding; }
};

// A member's record and its flags, which together say which arbiter it uses. A new record comes into force
// only once it is on disk, so that a crash cannot take a member back to an arbiter that it has left.
class Membership {
 public:
  Membership(ArbiterName flag, bool has_peers, bool has_data, MembershipRecord stored);

  [[nodiscard]] const MembershipRecord& stored() const { return stored_; }
  [[nodiscard]] const MembershipRecord& latest() const { return latest_; }
  [[nodiscard]] const Arrangement& arrangement() const { return stored_.arrangement; }
  [[nodiscard]] const ArbiterName& flag() const { return flag_; }
  [[nodiscard]] const ArbiterName& arbiter() const { return arbiter_; }

  // It has no peers, or its flags are from before a change that left it with none.
  [[nodiscard]] bool is_alone() const { return is_alone_; }

  // Whether a roster is from the arbiter of this arrangement, and not from one that the group has left.
  [[nodiscard]] bool owns(const Roster& roster) const {
    return roster.series() == arrangement().opening.series();
  }

  // A new arrangement is on its way to the disk.
  [[nodiscard]] bool is_changing() const { return latest_.arrangement.rank() != arrangement().rank(); }

  // A pledge lapses with a later epoch, since its attempt has ended by then.
  [[nodiscard]] bool is_pledged(std::uint64_t stored_epoch) const {
    return latest_.pledge.binding && stored_epoch <= latest_.pledge.attempt.epoch;
  }

  MembershipRecord& edit() {
    is_edited_ = true;
    return latest_;
  }
  void adopt(const Arrangement& arrangement, bool removed);

  // The primary reaches the arbiter there. If the flag says so too, it was a new address, and not outdated.
  void note_address(const ArbiterName& address);

  // For a forced promotion, which overrules a pledge and a removal.
  void overrule();

  // The shell stores one record at a time, and calls written() when it is on disk.
  std::optional<MembershipRecord> take_write();
  void written();
  [[nodiscard]] bool is_written() const { return !is_edited_ && !in_flight_; }

 private:
  void settle();
  [[nodiscard]] bool is_flag_outdated() const;

  ArbiterName flag_;
  bool has_peers_;
  MembershipRecord stored_;
  MembershipRecord latest_;
  std::optional<MembershipRecord> in_flight_;
  bool is_edited_ = false;
  ArbiterName arbiter_;
  bool is_alone_ = false;
};

}  // namespace baton::broker
