// The kinds of claim, and which of them can hold a name together. The table and both searches for cycles ask
// these functions, and never look inside a Kind.
#pragma once

#include <algorithm>
#include <cstdint>

#include "common/base/invariant.h"
#include "common/wire/messages.h"

namespace baton::broker {

// A throttle only waits for its turn in the queue, and never holds.
enum class Mode : std::uint8_t { exclusive, shared, permit, throttle };

struct Kind {
  Mode mode = Mode::exclusive;
  std::uint16_t units = 1;  // How much of the capacity it takes.
  std::uint32_t limit = 0;  // The number of permits, or 0 in the other modes.
  bool operator==(const Kind&) const = default;
};

// `pool_size` is the limit that the name is defined with, or 0.
inline Kind kind_of(const wire::Terms& terms, std::uint32_t pool_size) {
  const std::uint32_t permits = terms.job ? terms.job->permits : 0;
  if (terms.limit != 0 || permits != 0) {
    // A hold can outlive the definition that was its only limit.
    const std::uint32_t own_limit = terms.limit != 0 ? terms.limit : permits;
    return {Mode::permit, static_cast<std::uint16_t>(std::max(permits, 1U)),
            pool_size != 0 ? pool_size : own_limit};
  }
  if (terms.job && terms.job->is_throttle) return {Mode::throttle};
  return {terms.shared ? Mode::shared : Mode::exclusive};
}

// How many units of this kind one name can have.
inline std::uint32_t capacity(Kind kind) {
  switch (kind.mode) {
    case Mode::exclusive:
      return 1;
    case Mode::shared:
    case Mode::throttle:
      return UINT32_MAX;
    case Mode::permit:
      return kind.limit;
  }
  BATON_UNREACHABLE();
}

// Whether several can hold the name, but only so many. Such a wait needs any one holder to leave, not all.
inline bool is_counted(Kind kind) { return kind.mode == Mode::permit; }

// Whether the two draw on the same capacity.
inline bool are_alike(Kind one, Kind other) { return one.mode == other.mode && one.limit == other.limit; }

inline bool takes_room(Kind kind) { return kind.mode != Mode::throttle; }

// Whether a hold of the first kind rules out a claim of the second on the same name.
inline bool conflicts(Kind held, Kind wanted) {
  return takes_room(wanted) && (!are_alike(held, wanted) || capacity(held) == 1);
}

// Whether there is room for a claim beside this many units of holds that are like it.
inline bool fits_beside(Kind kind, std::size_t units) { return units + kind.units <= capacity(kind); }

}  // namespace baton::broker
