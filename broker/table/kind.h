// The kinds of claim, and which of them can hold a name together. No other file decides that.
#pragma once

#include <cstdint>

#include "common/base/invariant.h"
#include "common/wire/messages.h"

namespace baton::broker {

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

// Whether a hold of one kind rules out a hold of the other on the same name.
inline bool conflicts(Kind one, Kind other) { return one != other || capacity(one) == 1; }

}  // namespace baton::broker
