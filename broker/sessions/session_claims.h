#pragma once

#include <utility>
#include <vector>

#include "broker/table/chained_set.h"
#include "broker/table/claim.h"

namespace baton::broker {

// Owns a session's claims, by the ids that its client gave them, and knows which of them are waits. A change
// costs the same however many there are.
class SessionClaims {
 public:
  [[nodiscard]] std::size_t size() const { return by_id_.size(); }
  // The limits count a claim once for each of its permits.
  [[nodiscard]] std::size_t weight() const { return weight_; }
  [[nodiscard]] bool empty() const { return by_id_.empty(); }
  Claim& any() { return by_id_.any(); }
  void for_each(const auto& visit) const { by_id_.for_each(visit); }

  [[nodiscard]] Claim* find(wire::Id id) const {
    return by_id_.find(Claim::hash_of(id), [id](const Claim& claim) { return claim.id == id; });
  }

  [[nodiscard]] Claim* find_hold(wire::Id id) const {
    Claim* claim = find(id);
    return claim != nullptr && claim->holding() ? claim : nullptr;
  }

  Claim& insert(std::unique_ptr<Claim> claim) {
    weight_ += claim->kind.units;
    return by_id_.insert(std::move(claim));
  }

  std::unique_ptr<Claim> extract(Claim& claim) {
    unmark_wait(claim);
    weight_ -= claim.kind.units;
    return by_id_.extract(claim);
  }

  // These are in no order.
  [[nodiscard]] const std::vector<Claim*>& waits() const { return waits_; }

  void mark_wait(Claim& wait) {
    BATON_INVARIANT(wait.wait_number == 0);
    waits_.push_back(&wait);
    wait.wait_number = static_cast<std::uint32_t>(waits_.size());
  }

  // Does nothing to a claim that is not marked as a wait.
  void unmark_wait(Claim& claim) {
    if (claim.wait_number == 0) return;
    waits_[claim.wait_number - 1] = waits_.back();
    waits_.back()->wait_number = claim.wait_number;
    claim.wait_number = 0;
    waits_.pop_back();
    if (waits_.empty() && waits_.capacity() > kept_capacity) waits_.shrink_to_fit();
  }

 private:
  static constexpr std::size_t kept_capacity = 1024;

  // Even an empty deque takes 600 bytes. The limit on a session's claims keeps a vector's growth short.
  ChainedSet<Claim, std::vector> by_id_;
  std::vector<Claim*> waits_;
  std::size_t weight_ = 0;
};

}  // namespace baton::broker
