#pragma once

#include <optional>

#include "broker/base/key_usage.h"
#include "broker/base/output.h"
#include "broker/journal/records.h"
#include "broker/sessions/client_clock.h"
#include "broker/sessions/event_stream.h"
#include "broker/sessions/lease.h"
#include "broker/sessions/presence.h"
#include "broker/sessions/request_stream.h"
#include "broker/sessions/session_claims.h"

namespace baton::broker {

// A session goes through these in order, once in each epoch.
enum class Phase : std::uint8_t {
  listing,   // Its client is still saying what it holds and waits for.
  attached,  // Its list has been applied, and it may make other requests.
  closed,    // It is over. Its holds pass on once that has committed.
};

// One client's dealings with the primary. Each part keeps its own rules.
class Session {
 public:
  Session(SessionRecord record, bool inherited, KeyUsage& key_usage)
      : events(record.id), record_(std::move(record)), inherited_(inherited), key_usage_(key_usage) {}

  [[nodiscard]] const SessionRecord& record() const { return record_; }
  [[nodiscard]] wire::SessionId id() const { return record_.id; }

  [[nodiscard]] KeyUsage& key_usage() const { return key_usage_; }

  // Whether it was opened in an earlier epoch.
  [[nodiscard]] bool is_inherited() const { return inherited_; }

  // The route that its client last used, unless that has closed.
  [[nodiscard]] const std::optional<Route>& route() const { return route_; }

  [[nodiscard]] Phase phase() const { return phase_; }
  void enter(Phase next) {
    BATON_INVARIANT(next > phase_);
    phase_ = next;
  }

  [[nodiscard]] bool is_evicted() const { return record_.evicted; }
  void mark_evicted() { record_.evicted = true; }

  // A heartbeat must not extend the lease of a client that may not know that a hold has been revoked.
  [[nodiscard]] bool may_miss_revocation() const {
    return events.has_unheard_revocation() || (has_untold_revocation && phase_ == Phase::listing);
  }

  bool has_untold_revocation = false;
  bool has_left = false;  // Its client ended it.
  Lease lease;
  ClientClock clock;
  Presence presence;
  RequestStream requests;
  EventStream events;
  SessionClaims claims;

 private:
  friend class Sessions;  // It keeps indexes of the last three.

  SessionRecord record_;
  bool inherited_;
  KeyUsage& key_usage_;
  Phase phase_ = Phase::listing;
  std::optional<Route> route_;
  GroupTime wake_at_ = group_never;
  bool touched_ = false;
};

}  // namespace baton::broker
