#pragma once

#include "broker/replica/participant.h"
#include "broker/replica/reconfiguration.h"
#include "broker/replica/roles.h"

namespace baton::broker {

// Tells the other members how this one stands: a beat for all, and a Hello for each.
class Announcer {
 public:
  struct Intent {
    BrokerId successor = 0;
    bool is_leaving = false;
  };

  Announcer(const Member& member, ReplicaOutput& output, const Peers& peers, const RosterKeeper& roster,
            const Participant& participant, const Reconfiguration& reconfiguration, const GroupClock& clock,
            Time now)
      : member_(member),
        output_(output),
        peers_(peers),
        roster_(roster),
        participant_(participant),
        reconfiguration_(reconfiguration),
        clock_(clock),
        next_beat_(now) {}

  void note_news(Time now) { next_beat_ = now; }
  [[nodiscard]] bool is_due(Time now) const { return next_beat_ <= now || roster_.known() != announced_; }
  [[nodiscard]] Time deadline() const { return member_.config().peers.empty() ? never : next_beat_; }

  // `as_primary` is null for a standby.
  void beat(PrimaryRole* as_primary, Intent intent, Time now);

 private:
  void send_hellos(PrimaryRole* as_primary, Time now);

  const Member& member_;
  ReplicaOutput& output_;
  const Peers& peers_;
  const RosterKeeper& roster_;
  const Participant& participant_;
  const Reconfiguration& reconfiguration_;
  const GroupClock& clock_;
  Time next_beat_;
  Roster announced_;
};

}  // namespace baton::broker
