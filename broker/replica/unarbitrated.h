#pragma once

#include "broker/replica/mirror.h"
#include "broker/replica/peers.h"
#include "broker/replica/roster_keeper.h"
#include "broker/replica/verdict.h"

namespace baton::broker {

// When a member of a pair with no arbiter takes over. Nobody can tell it what it has missed, so it goes by
// what this process has seen for itself.
class Unarbitrated {
 public:
  Unarbitrated(Member& member, const Peers& peers, const RosterKeeper& roster, const Mirror& mirror)
      : member_(member), peers_(peers), roster_(roster), mirror_(mirror) {}

  void advance();
  void client_asked() { asked_at_ = member_.now; }

  // This process has been in sync, and has not heard that it was dropped.
  [[nodiscard]] bool is_in_sync() const;
  [[nodiscard]] Verdict verdict(Time leaderless_since) const;

 private:
  [[nodiscard]] Verdict beside(const Peer& other, Duration leaderless_for) const;
  [[nodiscard]] Verdict without(const Peer& other, Duration leaderless_for) const;
  [[nodiscard]] bool cannot_have_been_dropped(const Peer& primary) const;
  [[nodiscard]] bool has_seen_it_all() const;

  Member& member_;
  const Peers& peers_;
  const RosterKeeper& roster_;
  const Mirror& mirror_;
  Time asked_at_;
  std::optional<Time> assured_since_;
  bool has_alerted_ = false;
};

}  // namespace baton::broker
