// The first step of the search for deadlocks, which sets aside whatever cannot be part of one.
#pragma once

#include <vector>

#include "broker/table/lock_table.h"

namespace baton::broker {

using OwnerId = std::pair<wire::SessionId, std::uint64_t>;

inline OwnerId owner_of(const Claim& claim) { return {claim.session, claim.owner}; }

// A wait whose client is away will be passed over, and a try is about to be answered.
inline bool counts(const Claim& wait) { return wait.standing == Standing::waiting && !wait.once; }

// A hold or a wait on a name that is waited for.
struct Stake {
  OwnerId owner;
  Claim* claim = nullptr;
  std::uint32_t name = 0;  // Its place among the contended names.
  bool is_hold = false;
};

// Only what ties one queue to another can close a cycle. Any other queue plays out by itself.
struct Ties {
  std::vector<Stake> stakes;        // By owner, of those that have several.
  std::vector<const Entry*> names;  // Of the waits for several names.
};

// Empty if there can be no cycle.
Ties ties_in(const LockTable& table);

}  // namespace baton::broker
