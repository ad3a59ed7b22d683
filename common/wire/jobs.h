// The parts of messages and records that are about pools, priorities, rates and running once. All are from
// release 0.2.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/time.h"
#include "common/wire/fields.h"

namespace baton::wire {

// A slot is its text, never an index, so that it means the same after its pool has been redefined.
using Slots = std::vector<std::string>;

// Eight slots take about as much room as a name.
inline std::size_t weight_of(const Slots& slots) { return slots.size() / 8; }

// At most `count` grants in any `span`. A count of 0 is no rate.
struct Rate {
  std::uint32_t count = 0;
  Duration span{};
  BATON_FIELDS(count, span)
  explicit operator bool() const { return count != 0; }
  bool operator==(const Rate&) const = default;
};

inline std::string format_rate(Rate rate) {
  return std::to_string(rate.count) + "/" + format_span(rate.span);
}

// What a claim does to earlier ones on its name that also have one of these.
enum class Newest : std::uint8_t { no = 0, supersede = 1, preempt = 2 };

struct JobTerms {
  std::uint32_t permits = 0;
  std::int32_t priority = 0;
  Rate rate;
  Newest newest{};
  std::string once_key;
  Duration remember{};       // For how long a success under `once_key` is kept.
  bool is_throttle = false;  // It wants a turn under a rate, and holds nothing.
  bool adopts = false;       // With a handle, it asks for that hold. Without, it is a hold that was adopted.
  // Any session may ask again with its handle, and gets the same hold, or the wait's place.
  bool repeatable = false;
  std::string label;  // In place of its session's.
  BATON_FIELDS(permits, priority, rate, newest, once_key, remember, is_throttle, adopts, repeatable, label)
};

// What an operator has said about one name. With no field set, the name is undefined.
struct Definition {
  std::uint32_t limit = 0;  // With items, this is their number.
  Slots items;
  Rate rate;
  bool bounds_queue = false;
  std::uint32_t max_waiters = 0;
  BATON_FIELDS(limit, items, rate, bounds_queue, max_waiters)
  [[nodiscard]] bool is_empty() const { return limit == 0 && !rate && !bounds_queue; }
};

}  // namespace baton::wire
