#pragma once

#include <unordered_map>

#include "client/core/claim.h"
#include "common/base/spare_nodes.h"

namespace baton::client {

// The client's own copy of its waits and holds, and the timer that each may have.
class ClaimTable {
 public:
  Claim& add(Id id, ClaimSpec spec);
  void erase(Claim& claim);

  Claim* find(Id id);
  Claim* find(Id id, Claim::State state);
  std::vector<Claim*> oldest_first();
  [[nodiscard]] std::size_t size() const { return claims_.size(); }
  [[nodiscard]] bool has_waits() const;
  [[nodiscard]] bool has_hold_newer_than(wire::Revision revision) const;

  // Call it after changing a claim's state, timeout, next poll or TTL.
  void set_timer(Claim& claim);
  Claim* first_due(Time now) { return deadline() <= now ? find(deadlines_.first_id()) : nullptr; }
  [[nodiscard]] Time deadline() const { return deadlines_.first(); }

 private:
  std::unordered_map<Id, Claim> claims_;
  SpareNodes<decltype(claims_)> spare_claims_;
  Deadlines deadlines_;
};

}  // namespace baton::client
