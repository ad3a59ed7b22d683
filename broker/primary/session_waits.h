#pragma once

#include <utility>
#include <vector>

#include "broker/table/claim.h"

namespace baton::broker {

// The claims of a session that are not yet holds, in no order. A change costs the same however many there
// are.
class SessionWaits {
 public:
  [[nodiscard]] const std::vector<Claim*>& all() const { return waits_; }

  void add(Claim& wait) {
    waits_.push_back(&wait);
    wait.wait_number = static_cast<std::uint32_t>(waits_.size());
  }

  // Does nothing if it is not one of them.
  void remove(Claim& claim) {
    if (claim.wait_number == 0) return;
    waits_[claim.wait_number - 1] = waits_.back();
    waits_.back()->wait_number = claim.wait_number;
    claim.wait_number = 0;
    waits_.pop_back();
    if (waits_.empty() && waits_.capacity() > kept_capacity) waits_.shrink_to_fit();
  }

 private:
  static constexpr std::size_t kept_capacity = 1024;
  std::vector<Claim*> waits_;
};

}  // namespace baton::broker
