#pragma once

#include <random>

#include "common/base/time.h"

namespace baton::sim {

// All of a run's chance. It uses no distribution of the library, whose results differ between versions.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t below(std::uint64_t bound) { return engine_() % bound; }
  bool one_in(std::uint64_t count) { return count != 0 && below(count) == 0; }
  Duration up_to(Duration most) { return Duration(below(most.count() + 1)); }
  Duration between(Duration least, Duration most) { return least + up_to(most - least); }

  // As likely to be under a hundredth of `most` as over it, since races come at every scale.
  Duration skewed(Duration most) { return up_to(most / (1 << below(12))); }

  template <class Value>
  Value among(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }
  auto& among(auto& values) { return values[below(values.size())]; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace baton::sim
