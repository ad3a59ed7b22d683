#include "client/core/claim_table.h"

#include <algorithm>

namespace baton::client {

Claim& ClaimTable::add(Id id, ClaimSpec spec) {
  Claim& claim = spare_claims_.insert(claims_, id)->second;
  claim.id = id;
  claim.spec = std::move(spec);
  return claim;
}

Claim* ClaimTable::find(Id id) {
  const auto found = claims_.find(id);
  return found != claims_.end() ? &found->second : nullptr;
}

void ClaimTable::erase(Claim& claim) {
  deadlines_.set(claim.id, claim.timer, never);
  spare_claims_.keep(claims_.extract(claim.id));
}

Claim* ClaimTable::find(Id id, Claim::State state) {
  const auto found = claims_.find(id);
  return found != claims_.end() && found->second.state == state ? &found->second : nullptr;
}

std::vector<Claim*> ClaimTable::oldest_first() {
  std::vector<Claim*> claims;
  claims.reserve(claims_.size());
  for (auto& [id, claim] : claims_) claims.push_back(&claim);
  std::sort(claims.begin(), claims.end(), [](const Claim* a, const Claim* b) { return a->id < b->id; });
  return claims;
}

bool ClaimTable::has_waits() const {
  return std::any_of(claims_.begin(), claims_.end(),
                     [](const auto& claim) { return claim.second.waiting(); });
}

bool ClaimTable::has_hold_newer_than(wire::Revision revision) const {
  return std::ranges::any_of(claims_, [revision](const auto& claim) {
    return claim.second.state == Claim::State::held && claim.second.spec.terms.revision > revision;
  });
}

void ClaimTable::set_timer(Claim& claim) {
  const Time due = claim.waiting() ? std::min(claim.timeout_at, claim.poll_at) : claim.ttl.ends();
  deadlines_.set(claim.id, claim.timer, claim.state == Claim::State::lost ? never : due);
}

}  // namespace baton::client
