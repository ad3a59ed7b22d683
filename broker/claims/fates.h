#pragma once

#include "broker/claims/listing.h"

namespace baton::broker {

// Collects what an eviction or a revocation does to each claim, for its answer and for the history.
class Fates {
 public:
  explicit Fates(const Sessions& sessions) : sessions_(sessions) {}

  // Call this after the claim has been changed, but before it is ended.
  void add(wire::Fate::Kind kind, const Claim& claim, GroupTime now);

  [[nodiscard]] bool empty() const { return fates_.total == 0; }
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] wire::Done answer(wire::Id call, std::uint64_t count) const {
    return {.call = call, .count = count, .fates = fates_};
  }

 private:
  const Sessions& sessions_;
  wire::Fates fates_;
};

}  // namespace baton::broker
