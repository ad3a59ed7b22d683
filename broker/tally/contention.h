#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "broker/base/group_time.h"

namespace baton::broker {

struct ContendedName {
  std::string name;
  std::uint64_t waits = 0;
  Duration waited{};
};

// The names that were waited for longest in this period and the last, in fixed memory. A name's hash picks
// a few slots, and a newcomer takes the lightest of them with its weight ("Space-Saving"). So a name that
// matters soon stays, and its figures are never too high.
class Contention {
 public:
  static constexpr Duration period = std::chrono::minutes(5);

  void add(const std::string& name, std::uint32_t hash, Duration waited, GroupTime now);
  [[nodiscard]] std::vector<ContendedName> top(std::size_t count, GroupTime now) const;

 private:
  struct Figures {
    std::uint64_t waits = 0;
    Duration waited{};
    Duration inherited{};
  };
  struct Slot {
    std::string name;
    Figures current;
    Figures previous;

    [[nodiscard]] Duration weight() const {
      return current.waited + current.inherited + previous.waited + previous.inherited;
    }
  };

  void begin_period(std::int64_t number);

  std::array<std::array<Slot, 4>, 64> sets_;
  std::int64_t period_number_ = 0;
};

}  // namespace baton::broker
