#include "broker/replica/change_rules.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace baton::broker {
namespace {

std::vector<BrokerId> others_named(const Member& member, const RosterKeeper& roster) {
  std::vector<BrokerId> named;
  for (const Roster& one : {roster.known(), roster.proposed().value_or(Roster{})}) {
    named.insert(named.end(), one.standbys.begin(), one.standbys.end());
    named.push_back(one.primary);
  }
  std::erase_if(named, [&member](BrokerId id) { return id == 0 || id == member.id(); });
  return named;
}

bool is_of_another_group(const Member& member, const Peer& peer) {
  return peer.beat.epoch.group != 0 && peer.beat.epoch.group != member.group().epoch.group;
}

Problem obstacle_in_own_data(const Member& member, bool is_primary) {
  if (member.store().failure()) return member.store().failure();
  if (is_primary || (member.has_lone_folder() && member.origin() != Origin::copied)) return {};
  if (member.group().primary == member.id() && member.origin() == Origin::home && member.is_free_to_lead())
    return {};
  return "there is no primary, and this broker cannot show that it was the last: start every member and list "
         "them all in --broker, or if the last primary is gone for good, run baton promote --force";
}

// A lone broker has every commit, unless its data has been used elsewhere.
Problem obstacle_to_joining(const Member& member, const Peers& peers, const Peer& peer) {
  if (Problem mismatch = peers.mismatch(peer)) return mismatch;
  if (peer.beat.epoch.number == 0) return {};
  const bool was_removed = member.membership().arrangement().alone && peer.hello->standing.removed &&
                           peer.beat.epoch.number <= member.group().epoch.number;
  if (was_removed) return {};
  return peers.name_of(peer) + " has data of its own: start it on an empty data folder";
}

// With no primary, only the members' own data shows that none of them has led a later epoch. A folder that no
// roster has named may have replaced the one that did.
Problem obstacle_to_vouching(const Member& member, const Peers& peers, const Peer& peer) {
  const std::uint64_t epoch = member.group().epoch.number;
  if (std::pair(peer.beat.epoch.number, peer.beat.led_epoch) > std::pair(epoch, false))
    return peers.name_of(peer) + " has newer data: list every member in --broker";
  if (peers.shows_own_data(peer) && peer.hello->standing.was_named) return {};
  return fmt::format(
      "there is no primary, and {} may have been one with data that is now missing: bring the old arbiter "
      "back, or run baton promote --force",
      peers.name_of(peer));
}

Problem obstacle_in_member(const Member& member, const Peers& peers, const Peer& peer, bool is_primary) {
  if (peer.is_garbling) return peers.mismatch(peer);
  if (!peer.is_live) return peers.name_of(peer) + " is down or out of reach, and must agree: start it";
  if (peer.awaits_hello) return peers.name_of(peer) + " has just restarted: try again";
  if (!peer.hello) {
    return peers.name_of(peer) +
           " runs release 0.1, or lacks this broker in its --peer: upgrade it, or correct that";
  }
  if (member.has_lone_folder()) return obstacle_to_joining(member, peers, peer);
  return is_primary ? std::nullopt : obstacle_to_vouching(member, peers, peer);
}

}  // namespace

std::vector<const Peer*> members_to_ask(const Member& member, const Peers& peers, const RosterKeeper& roster,
                                        bool is_primary) {
  std::vector<const Peer*> asked = peers.others();
  // With no arbiter, one that was dropped may not know it. With no primary, any may be named.
  if (!is_primary || !member.has_arbiter()) return asked;
  const std::vector<BrokerId> named = others_named(member, roster);
  std::erase_if(asked, [&](const Peer* peer) {
    return std::ranges::count(named, peer->id) == 0 && (!peer->is_live || is_of_another_group(member, *peer));
  });
  return asked;
}

Problem obstacle_to_change(const Member& member, const Peers& peers, const RosterKeeper& roster,
                           bool is_primary, const Arrangement& target) {
  if (!target.alone && peers.others().empty()) {
    return "this is a lone broker: start a second on an empty data folder, and restart this one with --peer "
           "and --arbiter";
  }
  if (!target.alone && target.arbiter.arbitration == Arbitration::none && peers.others().size() > 1)
    return "--arbiter none is for exactly two brokers: use a witness or etcd";
  // Its flags hide the members that would have to vouch for it.
  if (!is_primary && !member.has_lone_folder() && peers.others().empty()) {
    return "this broker's data is a group's, and another member may be primary: put --peer and --arbiter "
           "back, and take them out only after the change";
  }
  if (Problem problem = obstacle_in_own_data(member, is_primary)) return problem;
  // With no arbiter, a primary that restarts cannot lead until it has heard from the other.
  const bool needs_all = !target.alone && target.arbiter.arbitration == Arbitration::none;
  for (const Peer* peer : needs_all ? peers.others() : members_to_ask(member, peers, roster, is_primary)) {
    if (Problem problem = obstacle_in_member(member, peers, *peer, is_primary)) return problem;
  }
  if (member.has_lone_folder()) return {};
  for (const BrokerId id : others_named(member, roster)) {
    if (peers.find(id) != nullptr) continue;
    return fmt::format(
        "the roster names {}, which is no longer at any address in --peer: start it with its data folder, or "
        "bring the old arbiter back",
        peers.name_of(id));
  }
  return {};
}

Problem obstacle_in_record(const Member& member, const Roster& found, const ArbiterName& arbiter) {
  if (found.empty()) return {};
  const wire::Epoch epoch = member.group().epoch;
  // A folder that has only ever been lone can have written nothing there but an earlier try at this.
  const bool has_been_member = !member.has_lone_folder() || member.membership().arrangement().alone;
  if (found.epoch.group != epoch.group || (!has_been_member && found.primary != member.id()))
    return escaped(arbiter.text) + " has another group's record: use another name in --arbiter";
  if (found.epoch.number <= epoch.number) return {};
  return fmt::format("{} has a record of epoch {}, and this broker's is {}: use another name in --arbiter",
                     escaped(arbiter.text), found.epoch.number, epoch.number);
}

}  // namespace baton::broker
