#pragma once

#include <cstdint>

namespace baton::relay {

// What a relay has done since it started.
struct Counts {
  std::uint64_t frames_up = 0;
  std::uint64_t bundles = 0;
  std::uint64_t frames_down = 0;
  std::uint64_t dropped = 0;
  std::uint64_t refused = 0;
};

}  // namespace baton::relay
