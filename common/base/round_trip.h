#pragma once

#include <algorithm>
#include <array>

#include "common/base/time.h"

namespace baton {

// How far away the other side is. This is the least of the last few round trips, since one that waited for a
// disk or a failover says nothing about the distance.
class RoundTrip {
 public:
  void note(Duration sample) {
    if (count_ == 0) samples_.fill(sample);
    samples_.at(count_++ % samples_.size()) = sample;
    least_ = std::ranges::min(samples_);
  }

  // Zero until there is a sample.
  [[nodiscard]] Duration get() const { return least_; }

 private:
  std::array<Duration, 4> samples_{};
  std::size_t count_ = 0;
  Duration least_{};
};

}  // namespace baton
