#pragma once

#include "broker/journal/group_state.h"

namespace baton::broker {

using WallClock = std::function<std::uint64_t()>;  // Microseconds since 1970.

// The group's one token counter. It stays under a stored ceiling, which it raises ahead of need so that
// no grant waits for the disk, and an epoch starts above the last one's.
class Tokens {
 public:
  // This writes the epoch's first record. No token is available until that has committed.
  Tokens(GroupState& group, Journal& journal, WallClock wall_clock);

  [[nodiscard]] bool available() const { return last_ < committed_ceiling_; }
  [[nodiscard]] bool is_from_earlier_epoch(wire::Token token) const { return token != 0 && token <= start_; }
  wire::Token next();

  // Makes all later tokens greater than `token`, and returns how that must commit. It returns nothing if the
  // token is too great.
  std::optional<Commit> raise_to(wire::Token token);

 private:
  void raise_ceiling();

  GroupState& group_;
  Journal& journal_;
  WallClock wall_clock_;
  wire::Token start_;
  wire::Token last_;
  std::uint64_t issued_ = 0;
  wire::Token raise_at_ = 0;
  wire::Token committed_ceiling_ = 0;
};

}  // namespace baton::broker
