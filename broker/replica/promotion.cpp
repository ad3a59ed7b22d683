#include "broker/replica/promotion.h"

#include <fmt/core.h>

#include "broker/replica/relocation.h"

namespace baton::broker {

const Peer* peer_with_newer_data(const Member& member, const Peers& peers) {
  const wire::Epoch epoch = member.group().epoch;
  // An epoch's primary has all of its commits, and each standby those up to some moment.
  auto newest = std::tuple(epoch.number, led_stored_epoch(member, peers), member.last_commit());
  const Peer* found = nullptr;
  for (const Peer* peer : peers.others()) {
    const peer::Beat& beat = peer->beat;
    if (!peer->is_live || beat.epoch.number == 0) continue;
    if (epoch.group != 0 && beat.epoch.group != epoch.group) continue;
    const auto theirs =
        std::tuple(beat.epoch.number, beat.led_epoch, peer->hello ? peer->hello->last_commit : GroupTime{});
    if (theirs <= newest) continue;
    newest = theirs;
    found = peer;
  }
  return found;
}

bool is_record_of_strangers(const Member& member, const Peers& peers, const RosterKeeper& roster) {
  const Roster& record = roster.known();
  if (record.empty() || member.group().epoch.number != 0 || record.names(member.id())) return false;
  if (member.former_id() != 0 && record.names(member.former_id())) return false;
  const std::vector<const Peer*> others = peers.others();
  return std::none_of(others.begin(), others.end(), [&record](const Peer* peer) {
    return peer->id == 0 || peer->beat.epoch.group == record.epoch.group || record.names(peer->id);
  });
}

Problem harm_of_promotion(const Member& member, const Peers& peers, const RosterKeeper& roster) {
  if (roster.is_record_foreign()) return "the arbiter's record is another group's: correct --arbiter";
  if (is_record_of_strangers(member, peers, roster)) {
    return "the arbiter's record is of a group whose data no member here has, and a promotion would depose "
           "it: use another name in --arbiter";
  }
  if (const Peer* newer = peer_with_newer_data(member, peers)) {
    return peers.name_of(*newer) +
           " has newer data, which a promotion here would discard: promote that broker, or stop it first";
  }
  for (const Peer* peer : peers.others()) {
    if (peer->is_garbling)
      return *peers.mismatch(*peer) + ". It is running, and may be primary: mend that, or stop it first";
  }
  return {};
}

Problem objection_to_promotion(const Member& member, const Peers& peers, const RosterKeeper& roster,
                               bool is_primary, const Peer* leader) {
  if (roster.failure()) {
    return *roster.failure() +
           ". A promotion needs the arbiter: bring it back, or start an empty one in its place";
  }
  if (is_primary && !roster.is_record_lost()) return "this broker is already primary";
  if (leader != nullptr)
    return peers.name_of(*leader) + " is alive and primary: use baton switchover, or stop it first";
  if (Problem harm = harm_of_promotion(member, peers, roster)) return harm;
  if (peers.has_met_clone())
    return "another broker has the same id: wipe the copied data folder, and restart both";
  return member.store().failure();
}

std::string discarded_by_promotion(const Member& member, const Peers& peers, GroupTime group_time) {
  const std::uint64_t epoch = member.group().epoch.number;
  if (epoch == 0) return "every session and hold, since its data folder is empty";
  if (led_stored_epoch(member, peers))
    return fmt::format("nothing from epoch {}, which it led, but all that a later primary committed", epoch);
  const auto age = std::chrono::floor<std::chrono::seconds>(std::max(group_time - member.last_commit(), {}));
  return fmt::format(
      "all that was committed after its last write in epoch {}, at least {} ago. It has {} detached or "
      "minimum holds, and any others can be granted again",
      epoch, format_duration(age), member.store().ledger().claims.size());
}

}  // namespace baton::broker
