#pragma once

#include "tests/sim/stage.h"

namespace baton::sim {

// A pair with no arbiter has two primaries that cannot hear each other. Nothing is promised from then on.
struct Split : std::exception {};

// Tells when a pair with no arbiter does what the manual warns of. It throws Split out of the run.
class SplitWatch {
 public:
  explicit SplitWatch(Stage& stage);
  SplitWatch(const SplitWatch&) = delete;
  SplitWatch& operator=(const SplitWatch&) = delete;

 private:
  void read(const test::FakeBroker& node, std::string_view line);

  Stage& stage_;
  // For each member, the process that has taken over and not stepped down.
  std::array<std::uint64_t, 2> leading_{};
  std::uint64_t newest_epoch_ = 0;
};

}  // namespace baton::sim
