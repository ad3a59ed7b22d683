#include "broker/replica/relocation.h"

#include <fmt/core.h>

namespace baton::broker {

bool may_be_copy(const Member& member, const Peers& peers) {
  return member.origin() != Origin::home && doubt_about_move(member, peers);
}

Problem doubt_about_move(const Member& member, const Peers& peers) {
  if (const Peer* original = peers.find(member.former_id()))
    return "its data folder is a copy of that of " + peers.name_of(*original);
  if (member.origin() == Origin::copied)
    return "its data folder is a copy, made while its broker was running or after a crash";
  for (const Peer* peer : peers.others()) {
    // Only a member that has this address in its --peer sends a Hello.
    if (!peer->is_live || !peer->hello) {
      return "its data folder was moved or copied, and " + peers.name_of(*peer) +
             ", which may have the original, is down, runs release 0.1 or lacks this address in its --peer";
    }
    if (peer->hello->former_id == member.former_id())
      return "its data folder and that of " + peers.name_of(*peer) + " are copies of one folder";
    // The original has another id if it was moved too, but only one member can have the lone broker's folder.
    const peer::Standing& theirs = peer->hello->standing;
    if (member.is_alone() && !theirs.removed && theirs.arrangement.alone &&
        peer->beat.epoch.group == member.group().epoch.group) {
      return fmt::format(
          "its data folder, of epoch {}, and that of {}, of epoch {}, are copies of one folder",
          member.group().epoch.number, peers.name_of(*peer), peer->beat.epoch.number);
    }
  }
  return {};
}

bool led_stored_epoch(const Member& member, const Peers& peers) {
  const GroupRecord& group = member.group();
  if (member.origin() == Origin::home) return group.was_led_by(member.id());
  return group.was_led_by(member.former_id()) && !doubt_about_move(member, peers);
}

}  // namespace baton::broker
