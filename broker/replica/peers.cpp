#include "broker/replica/peers.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace baton::broker {
namespace {

// TCP takes minutes to notice that a host has rebooted or moved.
constexpr Duration reconnect_after = std::chrono::seconds(3);

const char* word_for(Arbitration arbitration) {
  if (arbitration == Arbitration::none) return "none";
  return arbitration == Arbitration::witness ? "a witness" : "etcd";
}

void update(Peer& peer, Time now) {
  peer.is_live =
      peer.id != 0 && now < peer.heard + (peer.closed_at == never ? timing::silence : timing::closed_silence);
  peer.awaits_hello = !peer.hello && now < peer.met + timing::silence;
  peer.is_garbling = peer.garble && now < peer.garbled_at + timing::silence;
}

}  // namespace

Peers::Peers(const Member& member, ReplicaOutput& output, Time now) : member_(member), output_(output) {
  for (PeerIndex index = 0; index < member.config().peers.size(); ++index) {
    peers_.push_back({.index = index, .met = now, .reconnect_at = now + reconnect_after});
  }
}

void Peers::advance(Time now) {
  for (Peer& peer : peers_) update(peer, now);
}

void Peers::heard(PeerIndex index, BrokerId id, const peer::Beat& beat, Time now) {
  Peer& peer = peers_[index];
  if (peer.id != 0 && peer.id != id) {
    output_.say(
        Severity::warning,
        fmt::format(
            "{} has a new id, so its data folder was wiped, moved or replaced: it starts as a stranger",
            name_of(peer)));
  }
  if (peer.id != id || peer.beat.process != beat.process) {
    peer.hello.reset();
    peer.met = now;
  }
  peer.id = id;
  peer.beat = beat;
  peer.heard = now;
  peer.reconnect_at = now + reconnect_after;
  peer.is_self = id == member_.id() && beat.process == member_.config().process;
  peer.garble.reset();
  update(peer, now);
  met_clone_ = met_clone_ || (id == member_.id() && !peer.is_self);
  // A member that has changed its address must no longer be looked for at the old one.
  for (Peer& other : peers_) {
    if (other.id == id && !other.is_live) other.id = 0;
  }
}

void Peers::heard(BrokerId id, Time now) {
  const Peer* found = find(id);
  if (found == nullptr) return;
  peers_[found->index].heard = now;
  update(peers_[found->index], now);
}

void Peers::heard(PeerIndex index, const peer::Hello& hello) {
  Peer& peer = peers_[index];
  if (hello.process != peer.beat.process || (peer.hello && peer.hello->sent > hello.sent)) return;
  peer.hello = hello;
  peer.awaits_hello = false;
}

void Peers::garbled(PeerIndex index, std::string why, Time now) {
  peers_[index].garble = std::move(why);
  peers_[index].garbled_at = now;
  update(peers_[index], now);
}

void Peers::set_connected(PeerIndex index, bool connected, Time now) {
  Time& closed_at = peers_[index].closed_at;
  closed_at = connected ? never : std::min(closed_at, now);
  update(peers_[index], now);
}

void Peers::forgive(Duration own_pause, Time now) {
  if (own_pause > timing::silence) long_pause_ended_ = now;
  for (Peer& peer : peers_) {
    peer.heard += own_pause;
    peer.met += own_pause;
    peer.reconnect_at += own_pause;
  }
}

void Peers::renew_silent_links(Time now) {
  for (Peer& peer : peers_) {
    if (peer.reconnect_at > now) continue;
    peer.reconnect_at = now + reconnect_after;
    output_.reconnect.push_back(peer.index);
  }
}

const Peer* Peers::find(BrokerId id) const {
  if (id == 0 || id == member_.id()) return nullptr;
  const auto found =
      std::find_if(peers_.begin(), peers_.end(), [id](const Peer& peer) { return peer.id == id; });
  return found == peers_.end() ? nullptr : &*found;
}

std::vector<const Peer*> Peers::others() const {
  std::vector<const Peer*> others;
  for (const Peer& peer : peers_) {
    if (!peer.is_self) others.push_back(&peer);
  }
  return others;
}

std::string Peers::name_of(const Peer& peer) const { return escaped(member_.config().peers[peer.index]); }

std::string Peers::name_of(BrokerId id) const {
  if (id == member_.id()) return "this broker";
  const Peer* peer = find(id);
  return peer != nullptr ? name_of(*peer) : fmt::format("broker {}", id);
}

bool Peers::has_looked_around() const {
  return std::none_of(peers_.begin(), peers_.end(),
                      [](const Peer& peer) { return peer.id == 0 && peer.awaits_hello; });
}

bool Peers::shows_own_data(const Peer& peer) const {
  return peer.is_live && peer.beat.epoch.number != 0 &&
         peer.beat.epoch.group == member_.group().epoch.group &&
         (peer.hello ? !peer.hello->may_be_copy : !peer.awaits_hello);
}

Problem Peers::mismatch(const Peer& peer) const {
  const GroupConfig& config = member_.config();
  const std::uint64_t group = member_.group().epoch.group;
  if (peer.garble) return fmt::format("cannot talk to {}: {}", name_of(peer), *peer.garble);
  if (!peer.is_live) return {};
  if (peer.id == member_.id()) {
    return name_of(peer) +
           " has the same id as this broker: one data folder is a copy. Wipe the copy, and restart both";
  }
  if (group != 0 && peer.beat.epoch.group != 0 && peer.beat.epoch.group != group) {
    return name_of(peer) +
           " belongs to another group: correct --peer, or give the one that is to join an empty data folder";
  }
  if (peer.beat.sync != config.sync) {
    return fmt::format("{} runs --replication {}, and this broker {}: give all members the same mode",
                       name_of(peer), peer.beat.sync ? "sync" : "async", config.sync ? "sync" : "async");
  }
  // Members hear of a change one after the other.
  const Membership& membership = member_.membership();
  const bool is_comparable =
      !membership.arrangement().alone && (peer.beat.roster.empty() || membership.owns(peer.beat.roster));
  if (is_comparable && peer.beat.arbitration != membership.arbiter().arbitration) {
    return fmt::format(
        "the arbiter of {} is {}, and this broker's is {}: give all members the same --arbiter",
        name_of(peer), word_for(peer.beat.arbitration), word_for(membership.arbiter().arbitration));
  }
  return {};
}

Consent Peers::consent_to(wire::Revision revision, const Peer& peer) const {
  if (revision <= (peer.hello ? peer.hello->revision : wire::Revision::release_0_1)) return {Consent::given};
  // The Hello of a process that has only just started may still be on its way.
  if (peer.awaits_hello) return {Consent::not_yet_known};
  if (!peer.hello && !peer.is_live) {
    return {Consent::refused, name_of(peer) + " has not been heard from: start it, or take it out of --peer"};
  }
  return {Consent::refused, name_of(peer) + " runs an older release: upgrade it"};
}

Consent Peers::consent_to(wire::Revision revision) const {
  if (revision > member_.config().revision)
    return {Consent::refused, "the primary runs an older release: upgrade it"};
  Consent all{Consent::given};
  if (member_.is_alone()) return all;
  for (const Peer* peer : others()) {
    Consent one = consent_to(revision, *peer);
    if (one.answer == Consent::refused) return one;
    if (one.answer == Consent::not_yet_known) all = one;
  }
  return all;
}

}  // namespace baton::broker
