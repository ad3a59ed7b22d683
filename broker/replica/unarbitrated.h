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
  Unarbitrated(const Member& member, Output& output, const Peers& peers, const RosterKeeper& roster,
               const Mirror& mirror)
      : member_(member), output_(output), peers_(peers), roster_(roster), mirror_(mirror) {}

  void advance(Time now);
  void client_asked(Time now) { asked_at_ = now; }

  // This process has been in sync, and has not heard that it was dropped.
  [[nodiscard]] bool is_in_sync() const;
  [[nodiscard]] Verdict verdict(Time leaderless_since, Time now) const;

 private:
  void note_epoch_led_by(const Peer& other);
  [[nodiscard]] Verdict beside(const Peer& other, Duration leaderless_for, Time now) const;
  [[nodiscard]] Verdict without(const Peer& other, Duration leaderless_for, Time now) const;
  [[nodiscard]] bool cannot_have_been_dropped(const Peer& primary, Time now) const;
  [[nodiscard]] bool has_seen_it_all() const;
  [[nodiscard]] bool is_new_pair(const Peer& other) const;

  const Member& member_;
  Output& output_;
  const Peers& peers_;
  const RosterKeeper& roster_;
  const Mirror& mirror_;
  Time asked_at_;
  std::optional<Time> assured_since_;
  std::uint64_t led_by_other_ = 0;  // The latest epoch that the other member is known to have led.
  bool has_alerted_ = false;
};

}  // namespace baton::broker
