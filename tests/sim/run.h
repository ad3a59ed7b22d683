#pragma once

#include "tests/sim/log.h"

namespace baton::sim {

struct Result {
  std::string plan;
  std::string failure;  // The check, a colon, and what it saw. Empty for a pass.
  PathCounts paths{};
  Duration simulated{};
};

// The same seed gives the same run. The trace goes to stdout.
Result run_seed(std::uint64_t seed, Detail detail);

}  // namespace baton::sim
