#include "broker/replica/notes.h"

#include "common/base/text.h"

namespace baton::broker {
namespace {

// Why that member and this one will not come to the same arrangement by themselves, or nothing.
Problem rift_with(const Member& member, const Peers& peers, const Peer& peer) {
  if (!peer.is_live || peer.awaits_hello || peers.mismatch(peer)) return {};
  const Arrangement& own = member.membership().latest().arrangement;
  if (!peer.hello) {
    if (own.changes == 0) return {};
    return peers.name_of(peer) +
           " runs release 0.1 or lacks this broker in its --peer, so it cannot be in sync";
  }
  const auto rank = peer.hello->standing.arrangement.rank();
  const std::uint64_t epoch = member.group().epoch.number;
  if (rank > own.rank() && Peers::reach_of(peer) < epoch)
    return peers.name_of(peer) + " has a change that a forced promotion has overruled: empty its data folder";
  if (rank < own.rank() && peer.beat.epoch.number > std::max(epoch, own.opening.epoch.number))
    return peers.name_of(peer) +
           " was promoted without this broker's last change: empty this broker's data folder";
  return {};
}

void describe_peers(const Member& member, const Peers& peers, std::vector<std::string>& notes) {
  for (const Peer* peer : peers.others()) {
    if (Problem mismatch = peers.mismatch(*peer)) notes.push_back(std::move(*mismatch));
    if (Problem rift = rift_with(member, peers, *peer)) notes.push_back(std::move(*rift));
    if (peer->is_live && peer->hello && peer->hello->keys != member.keys_digest()) {
      notes.push_back("the [[keys]] of " + peers.name_of(*peer) +
                      " differ from this broker's, so a failover would change what clients may do: make them "
                      "alike, and send SIGHUP to each");
    }
  }
}

}  // namespace

void describe_group(const Member& member, const Peers& peers, const RosterKeeper& roster,
                    std::vector<std::string>& notes) {
  // A lone broker that is forming a group has a note of its own.
  if (member.seeks_group()) return describe_peers(member, peers, notes);
  if (roster.failure()) notes.push_back(*roster.failure() + ". No failover can happen until it is back");
  if (roster.is_record_foreign()) {
    notes.emplace_back("the arbiter's record is another group's: give each group its own name in --arbiter");
  } else if (roster.is_record_lost()) {
    notes.emplace_back(
        "the arbiter has lost its record, or never had this group's, so no failover can happen: correct "
        "--arbiter, or if that is right, run baton reconfigure --arbiter with every member in --broker. If "
        "one "
        "is gone for good, run baton promote --force");
  }
  if (!member.is_alone()) describe_peers(member, peers, notes);
}

std::vector<std::string> standing_notes(const Member& member) {
  const Membership& membership = member.membership();
  std::vector<std::string> notes;
  if (member.config().peers.empty() || membership.stored().removed) return notes;
  if (member.is_alone()) {
    notes.emplace_back(
        "baton reconfigure has made it a lone broker: take --peer and --arbiter out of its settings");
  } else if (membership.arbiter() != membership.flag()) {
    notes.push_back("it uses the arbiter that the group chose, and not that of its settings: set --arbiter " +
                    escaped(membership.arbiter().text));
  }
  if (!member.is_alone() && !member.has_arbiter())
    notes.emplace_back(
        "--arbiter none: a partition that also splits the clients can give a lock two holders");
  return notes;
}

std::string news_of_change(const Member& member, const Peers& peers) {
  const Arrangement& arrangement = member.membership().arrangement();
  if (!arrangement.alone) return "the group now has --arbiter " + escaped(arrangement.arbiter.text);
  return peers.name_of(arrangement.opening.primary) + " is now a lone broker";
}

void NoteLog::update(std::vector<std::string> notes, Output& output) {
  for (const std::string& note : notes) {
    if (std::ranges::count(logged_, note) == 0) output.say(Severity::warning, note);
  }
  logged_ = std::move(notes);
}

}  // namespace baton::broker
