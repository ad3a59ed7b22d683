// Who settles which member is primary, and what a member promises while that is being changed.
#pragma once

#include "broker/replica/roster.h"

namespace baton::broker {

namespace peer {
enum class Arbitration : std::uint8_t { none = 0, witness = 1, etcd = 2 };
}  // namespace peer
using peer::Arbitration;

struct ArbiterName {
  Arbitration arbitration = Arbitration::none;
  std::string text;  // As --arbiter takes it, and always spelt alike. Empty for a lone broker.
  BATON_FIELDS(arbitration, text)
  bool operator==(const ArbiterName&) const = default;
};

// The outcome of the group's last change. All zeros before the first, while the flags decide.
struct Arrangement {
  std::uint64_t changes = 0;
  ArbiterName arbiter;
  bool alone = false;  // The member that made the change is a lone broker, and the others are removed.
  Roster opening;      // It names only that member, and begins the series of this arrangement's rosters.
  BATON_FIELDS(changes, arbiter, alone, opening)
  bool operator==(const Arrangement&) const = default;

  // Rises with each change. After a forced promotion, two members may have counted the same number.
  [[nodiscard]] auto rank() const { return std::tuple(opening.epoch.number, changes, opening.series()); }
};

// One member's try at a change. Only the primary of an epoch makes any, so they are all in one order.
struct AttemptId {
  std::uint64_t epoch = 0;
  std::uint64_t number = 0;
  BrokerId by = 0;
  BATON_FIELDS(epoch, number, by)
  auto operator<=>(const AttemptId&) const = default;
};

// A member's promise not to take over until it knows how an attempt has ended.
struct Pledge {
  AttemptId attempt;
  bool binding = false;
  BATON_FIELDS(attempt, binding)
  bool operator==(const Pledge&) const = default;
};

// Why a member cannot go along with an attempt.
struct Objection {
  AttemptId attempt;
  std::string text;
  BATON_FIELDS(attempt, text)
};

}  // namespace baton::broker
