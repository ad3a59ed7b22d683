#pragma once

#include <cstddef>

namespace baton::broker::http {

// How much the loop has done for the dashboard in this turn. A step is about the cost of reading one claim.
class Effort {
 public:
  void add(std::size_t steps) { steps_ += steps; }
  [[nodiscard]] bool is_spent() const { return steps_ >= steps_per_turn; }

 private:
  static constexpr std::size_t steps_per_turn = 2000;

  std::size_t steps_ = 0;
};

}  // namespace baton::broker::http
