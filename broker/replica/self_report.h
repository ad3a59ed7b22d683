#pragma once

#include "broker/replica/disk_watch.h"
#include "broker/replica/reconfiguration.h"
#include "broker/replica/roles.h"

namespace baton::broker {

// What a broker says of itself to clients, health checks and the dashboard. It is good for one turn.
struct SelfReport {
  [[nodiscard]] wire::Report report() const;
  [[nodiscard]] Problem why_unready() const;  // Nothing, if it can grant or take over.
  [[nodiscard]] Health health() const;
  [[nodiscard]] std::vector<PeerView> peer_views() const;
  [[nodiscard]] std::vector<std::string> notes() const;

  const Member& member;
  const Peers& peers;
  const RosterKeeper& roster;
  const DiskWatch& disk;
  const Reconfiguration& reconfiguration;
  const StandbyRole* as_standby;  // Exactly one of these two is set.
  const PrimaryRole* as_primary;
  bool is_serving;
  bool is_stopping;
  Time now;
  GroupTime group_time;
};

}  // namespace baton::broker
