// The kinds of claim, and which of them can hold a name together. The table and both searches for cycles ask
// these functions, and never look inside a Kind.
#pragma once

#include <cstdint>

#include "common/base/invariant.h"
#include "common/wire/messages.h"

namespace baton::broker {

// The public API has no third mode, and marks a permit by giving it a limit.
enum class Mode : std::uint8_t { exclusive, shared, permit };

struct Kind {
  Mode mode = Mode::exclusive;
  std::uint32_t limit = 0;  // The number of permits, or 0 in the other modes.

  bool operator==(const Kind&) const = default;
};

inline Kind kind_of(const wire::Terms& terms) {
  if (terms.limit != 0) return {Mode::permit, terms.limit};
  return {terms.shared ? Mode::shared : Mode::exclusive};
}

inline void put_kind(Kind kind, wire::Terms& into) {
  into.shared = kind.mode == Mode::shared;
  into.limit = kind.limit;
}

// The most holds of this kind that one name can have.
inline std::uint32_t capacity(Kind kind) {
  switch (kind.mode) {
    case Mode::exclusive:
      return 1;
    case Mode::shared:
      return UINT32_MAX;
    case Mode::permit:
      return kind.limit;
  }
  BATON_UNREACHABLE();
}

// Whether several can hold the name, but only so many. Such a wait needs any one holder to leave, not all.
inline bool is_counted(Kind kind) { return kind.mode == Mode::permit; }

// Whether the two draw on the same capacity.
inline bool are_alike(Kind one, Kind other) { return one == other; }

// Whether a hold of one kind rules out a hold of the other on the same name.
inline bool conflicts(Kind one, Kind other) { return !are_alike(one, other) || capacity(one) == 1; }

// Whether there is room for a claim beside this many holds that are like it.
inline bool fits_beside(Kind kind, std::size_t holds) { return holds < capacity(kind); }

}  // namespace baton::broker
