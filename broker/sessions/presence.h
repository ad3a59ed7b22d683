#pragma once

#include "broker/table/claim.h"

namespace baton::broker {

// How long a disconnected waiter may hold up its queue.
inline constexpr Duration away_grace = std::chrono::seconds(1);

// Whether a session's client is there to take a grant. All its waits have this standing, unless they sleep.
class Presence {
 public:
  [[nodiscard]] Standing standing() const { return standing_; }
  [[nodiscard]] GroupTime pass_over_at() const { return pass_over_at_; }

  void set(Standing standing, GroupTime now) {
    BATON_INVARIANT(standing != Standing::sleeping && standing != Standing::holding);
    standing_ = standing;
    pass_over_at_ = standing == Standing::away ? now + away_grace : group_never;
  }

 private:
  Standing standing_ = Standing::away;
  GroupTime pass_over_at_ = group_never;
};

}  // namespace baton::broker
