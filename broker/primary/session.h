#pragma once

#include <deque>
#include <map>
#include <set>

#include "broker/journal/records.h"
#include "broker/primary/output.h"
#include "broker/primary/session_waits.h"
#include "broker/table/chained_set.h"
#include "broker/table/claim.h"
#include "common/outbox.h"

namespace baton::broker {

struct Session {
  SessionRecord record;
  ChainedSet<Claim> claims;  // By the client's id.
  SessionWaits waits;

  bool inherited = false;  // From an earlier epoch.
  bool attached = false;   // Its list has applied in this epoch.
  bool expiring = false;   // Over. Its holds go once that has committed.
  std::vector<wire::ListWait> listed_waits;
  std::size_t listed_names = 0;  // Of those.
  std::map<wire::Id, std::string> watches;
  std::set<wire::Id> skipped_watches;

  Route route;  // Empty while disconnected.
  Standing standing = Standing::away;
  wire::Stamp stamp{};  // Of the newest frame, which arrived at `heard`.
  Time heard;

  Outbox<wire::Event> events;
  std::size_t event_bytes = 0;  // Of those, and of the ones that wait for a commit.
  bool backlog_reported = false;
  std::uint64_t received = 0;  // Requests applied.
  std::uint64_t reported = 0;  // And acknowledged.
  wire::Stamp lease{};         // A committed heartbeat that is still to be acknowledged.
  std::deque<wire::Id> unannounced_waits;

  Time expires = never;
  Time pass_over_at = never;
  Time announce_at = never;
  Time acknowledge_at = never;

  // Sessions' own.
  Time wake_at = never;
  bool touched = false;

  [[nodiscard]] wire::SessionId id() const { return record.id; }

  // The broker's time of an earlier moment on the client's clock. It errs late, by one trip.
  [[nodiscard]] Time time_of(wire::Stamp moment) const {
    return heard - std::clamp(stamp - moment, Duration{}, greatest_age);
  }
};

}  // namespace baton::broker
