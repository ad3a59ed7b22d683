#pragma once

#include "broker/primary/revisions.h"
#include "broker/replica/member.h"
#include "broker/replica/replica_output.h"
#include "broker/replica/timing.h"

namespace baton::broker {

struct Peer {
  PeerIndex index = 0;
  BrokerId id = 0;  // 0 until it has been heard.
  peer::Beat beat;
  std::optional<peer::Hello> hello;  // From the process that sent the beat. Release 0.1 sends none.
  Time met;                          // When that process was first heard, or else when this one started.
  Time heard;
  Time closed_at = never;  // While there is no connection to it.
  Time reconnect_at;
  bool is_self = false;  // So that all members can be given the same --peer list.
  Problem garble;        // Why its frames cannot be read.
  Time garbled_at;

  // These hold as of the last time that Peers was given.
  bool is_live = false;
  bool awaits_hello = true;  // It is so new to this broker that its first Hello may be on its way.
  bool is_garbling = false;  // It has lately sent frames that cannot be read.
};

// What this broker knows of the others.
class Peers {
 public:
  Peers(const Member& member, ReplicaOutput& output, Time now);

  void advance(Time now);
  void heard(PeerIndex index, BrokerId id, const peer::Beat& beat, Time now);
  void heard(BrokerId id, Time now);
  void heard(PeerIndex index, const peer::Hello& hello);
  void garbled(PeerIndex index, std::string why, Time now);
  void set_connected(PeerIndex index, bool connected, Time now);

  // Silence counts for nothing while this process itself was not running.
  void forgive(Duration own_pause, Time now);
  [[nodiscard]] Time long_pause_ended() const { return long_pause_ended_; }
  void renew_silent_links(Time now);

  [[nodiscard]] const Peer* find(BrokerId id) const;
  [[nodiscard]] std::vector<const Peer*> others() const;
  [[nodiscard]] std::string name_of(const Peer& peer) const;
  [[nodiscard]] std::string name_of(BrokerId id) const;

  // Just after a start, a member that has not been heard may well be running.
  [[nodiscard]] bool has_looked_around() const;

  // Whether it is here with the data that it had, and so can show that it has not been primary meanwhile.
  [[nodiscard]] bool shows_own_data(const Peer& peer) const;

  // The last epoch that it is known to have had under its arrangement. If this broker has had a later one
  // under an earlier arrangement, a forced promotion has overruled the change.
  [[nodiscard]] static std::uint64_t reach_of(const Peer& peer) {
    return std::max(peer.beat.epoch.number, peer.hello->standing.arrangement.opening.epoch.number);
  }

  // Why this broker and that one cannot work together, or nothing.
  [[nodiscard]] Problem mismatch(const Peer& peer) const;

  [[nodiscard]] Consent consent_to(wire::Revision revision, const Peer& peer) const;
  [[nodiscard]] Consent consent_to(wire::Revision revision) const;  // Of all members.

  // Two folders with one id would both be named by the arbiter, and one of them is out of date.
  [[nodiscard]] bool has_met_clone() const { return met_clone_; }

 private:
  const Member& member_;
  ReplicaOutput& output_;
  std::vector<Peer> peers_;
  bool met_clone_ = false;
  Time long_pause_ended_;
};

}  // namespace baton::broker
