#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/base/time.h"

namespace baton::broker {

// How far a standby is behind its primary.
struct Lag {
  std::uint64_t changes = 0;
  Duration time{};
};

// Another member, as this broker sees it, for operators.
struct PeerView {
  std::string address;  // Escaped.
  bool reachable = false;
  bool primary = false;
  bool in_sync = false;
  std::optional<Lag> lag;  // Only the primary knows it.
  std::string http;        // Its --http, escaped. Empty if it has not said.
};

// What the broker can do at this moment.
struct Health {
  bool can_commit = false;     // It is primary, and nothing that a commit waits for is known to be gone.
  bool can_fail_over = false;  // A standby could take over, as far as this member knows.
  bool arbiter_works = false;
  std::size_t standing_notes = 0;
};

}  // namespace baton::broker
