// Copies of the broker's state, which its loop makes for the HTTP thread. None has a secret or a handle.
#pragma once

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
  std::vector<PeerView> peers;
  Counts counts;
  std::vector<ContendedName> contended;
  std::vector<Incident> incidents;
  std::vector<Second> history;  // Oldest first.
};

struct ClaimView {
  wire::ClaimRow row;
  std::size_t place = 0;  // Among the name's holds, or its waits, from 1.
  bool matches = false;   // The filter found its label.
  bool evicted = false;
  Duration lease_left{};         // Of a holder that is disconnected, silent or evicted.
  std::string waits_for;         // Another name that its owner needs.
  std::string waits_for_nested;  // A name that something that the holder started is waiting for.
};

struct LockView {
  std::string name;
  std::size_t holder_count = 0;
  std::size_t waiter_count = 0;
  std::size_t sleeper_count = 0;
  std::size_t permits_taken = 0;
  wire::Definition definition;  // Without its items.
  wire::Rate rate;              // Its definition's, or else its first waiter's.
  Duration next_turn{};
  std::vector<ClaimView> holders;  // Only some of each.
  std::vector<ClaimView> waiters;
};

struct LockList {
  std::size_t matched = 0;
  std::vector<LockView> locks;  // Only the first: by longest wait, then by longest hold.
};

}  // namespace baton::broker::http
