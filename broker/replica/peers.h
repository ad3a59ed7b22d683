#pragma once

#include "broker/primary/revisions.h"
#include "broker/replica/member.h"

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
  std::string garble;    // Why its frames cannot be read.
  Time garbled_at;
};

// What this broker knows of the others.
class Peers {
 public:
  explicit Peers(Member& member);

  void heard(PeerIndex index, BrokerId id, const peer::Beat& beat);
  void heard(BrokerId id);
  void heard(PeerIndex index, const peer::Hello& hello);
  void garbled(PeerIndex index, std::string why);
  void set_connected(PeerIndex index, bool connected);

  // Silence counts for nothing while this process itself was not running.
  void forgive(Duration own_pause);
  [[nodiscard]] Time long_pause_ended() const { return long_pause_ended_; }
  void renew_silent_links();

  [[nodiscard]] const Peer* find(BrokerId id) const;
  [[nodiscard]] bool is_live(const Peer& peer) const;
  [[nodiscard]] std::vector<const Peer*> others() const;
  [[nodiscard]] std::string name_of(const Peer& peer) const;
  [[nodiscard]] std::string name_of(BrokerId id) const;

  // Just after a start, a member that has not been heard may well be running.
  [[nodiscard]] bool has_looked_around() const;
  [[nodiscard]] bool awaits_hello(const Peer& peer) const;

  // Whether it is here with the data that it had, and so can show that it has not been primary meanwhile.
  [[nodiscard]] bool shows_own_data(const Peer& peer) const;

  // Why this broker and that one cannot work together, or nothing.
  [[nodiscard]] std::string mismatch(const Peer& peer) const;

  [[nodiscard]] Consent consent_to(wire::Revision revision, const Peer& peer) const;
  [[nodiscard]] Consent consent_to(wire::Revision revision) const;  // Of all members.

  // Two folders with one id would both be named by the arbiter, and one of them is out of date.
  [[nodiscard]] bool has_met_clone() const { return met_clone_; }

 private:
  Member& member_;
  std::vector<Peer> peers_;
  bool met_clone_ = false;
  Time long_pause_ended_;
};

}  // namespace baton::broker
