#pragma once

#include <algorithm>
#include <cstdint>

#include "common/base/time.h"

namespace baton {

// The pause after so many fruitless tries. It starts at `first`, and doubles up to `longest`. Each but the
// first is shortened by up to a quarter, by `seed`, so that those who failed together do not try together.
inline Duration backoff(Duration first, unsigned tries, Duration longest, std::uint64_t seed) {
  if (tries == 0 || longest <= first) return first;
  const Duration pause = std::min(first * (std::int64_t{1} << std::min(tries, 16U)), longest);
  const auto share = static_cast<std::int64_t>((seed + tries) * 0x9e3779b97f4a7c15 >> 56);
  return pause - pause * share / 1024;
}

}  // namespace baton
