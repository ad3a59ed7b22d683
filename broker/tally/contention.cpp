#include "broker/tally/contention.h"

#include <algorithm>

namespace baton::broker {

void Contention::add(const std::string& name, std::uint32_t hash, Duration waited, GroupTime now) {
  if (const std::int64_t number = now.time_since_epoch() / period; number != period_number_) {
    begin_period(number);
  }
  auto& set = sets_[hash % sets_.size()];
  auto* slot = std::find_if(set.begin(), set.end(), [&name](const Slot& one) { return one.name == name; });
  if (slot == set.end()) {
    slot = std::min_element(set.begin(), set.end(),
                            [](const Slot& a, const Slot& b) { return a.weight() < b.weight(); });
    slot->name = name;
    for (Figures* figures : {&slot->current, &slot->previous}) {
      *figures = {.inherited = figures->waited + figures->inherited};
    }
  }
  ++slot->current.waits;
  slot->current.waited += waited;
}

void Contention::begin_period(std::int64_t number) {
  for (auto& set : sets_) {
    for (Slot& slot : set) {
      slot.previous = number == period_number_ + 1 ? slot.current : Figures{};
      slot.current = {};
    }
  }
  period_number_ = number;
}

std::vector<ContendedName> Contention::top(std::size_t count, GroupTime now) const {
  const std::int64_t periods_since = now.time_since_epoch() / period - period_number_;
  if (periods_since > 1) return {};
  std::vector<ContendedName> names;
  for (const auto& set : sets_) {
    for (const auto& [name, current, previous] : set) {
      const Figures earlier = periods_since == 0 ? previous : Figures{};
      if (current.waits + earlier.waits == 0) continue;
      names.push_back({name, current.waits + earlier.waits, current.waited + earlier.waited});
    }
  }
  std::sort(names.begin(), names.end(), [](const auto& a, const auto& b) { return a.waited > b.waited; });
  names.resize(std::min(count, names.size()));
  return names;
}

}  // namespace baton::broker
