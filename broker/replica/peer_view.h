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
};

}  // namespace baton::broker
