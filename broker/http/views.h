// Copies of the broker's state, which its loop makes for the HTTP thread. None has a secret or a handle.
#pragma once

#include <set>

#include "broker/http/shortlist.h"
#include "broker/replica/peer_view.h"
#include "broker/tally/tally.h"
#include "common/wire/validate.h"

namespace baton::broker::http {

struct Second {
  std::uint64_t grants = 0;
  std::uint64_t queued_grants = 0;
  std::uint64_t waits = 0;  // At its end.
};

struct Vitals {
  GroupTime now;
  wire::Report report;
  Problem unready;  // It names no lock and no client.
  Health health;
  bool recovering = false;
  Duration longest_wait{};
  std::size_t definitions = 0;
  std::size_t remembered = 0;
  std::vector<wire::PauseRow> pauses;
  std::uint64_t history_dropped = 0;
  std::vector<PeerView> peers;
  Counts counts;
  std::vector<ContendedName> contended;
  std::vector<Incident> incidents;
  std::vector<Second> seconds;  // Oldest first.
};

struct ClaimView {
  wire::ClaimRow row;
  std::size_t place = 0;  // In its list, from 1. The oldest holder is first.
  bool matches = false;   // The filter found its label.
  std::string waits_for;  // Another name that its owner needs.
  std::string condition;  // Of a sleeper.

  // The rest is about a hold.
  std::uint64_t owner = 0;
  Duration granted_at{};  // Since 1970.
  Duration waited{};      // Negative if an earlier epoch made the grant.
  bool is_over = false;   // It keeps others out until its end has committed.
  Duration lease_left{};  // Of a holder in trouble.
  Duration ends_in{};     // If its holder does nothing more. Zero for never.
  bool ends_with_minimum = false;
  bool has_handle = false;
  std::string waits_for_nested;  // A name that something that the holder started is waiting for.
};

struct ClaimList {
  Paging paging;
  std::vector<ClaimView> rows;
};

// When a lock can pass on from holders that will not release it.
struct Forecast {
  enum Obstacle : std::uint8_t { nothing, other_holders, recovery, other_name, pause };

  Obstacle also_awaits = nothing;
  Duration delay{};  // At least.
};

struct LockView {
  std::string name;
  Kind kind;  // Its holders', or else its first waiter's.
  std::size_t holder_count = 0;
  std::size_t troubled_count = 0;
  std::size_t waiter_count = 0;
  std::size_t sleeper_count = 0;
  std::size_t permits_taken = 0;
  bool missed_holders = false;
  wire::Definition definition;  // It has its items only on the lock's own page.
  std::set<std::string> free_items;
  wire::Rate rate;  // Its definition's, or else its first waiter's.
  Duration next_turn{};
  std::optional<wire::PauseRow> pause;
  std::optional<Forecast> forecast;
  ClaimList holders;
  ClaimList waiters;
  ClaimList sleepers;
};

struct LockList {
  bool is_primary = false;  // Any other member knows of no locks.
  bool recovering = false;  // Some claims may be missing.
  Paging paging;
  std::vector<LockView> locks;
};

}  // namespace baton::broker::http
