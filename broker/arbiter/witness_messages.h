#pragma once

#include "broker/replica/roster.h"

namespace baton::broker::witness {

inline constexpr unsigned version = 1;
inline constexpr std::size_t group_name_bytes = 256;

// The kinds are apart from a broker's, so that mistaking one for the other is an error.
struct Ask {
  std::uint64_t call = 0;
  std::string group;
  Roster expected;
  Roster next;  // Empty for a read.
  BATON_MESSAGE(50, call, group, expected, next)
};

struct Tell {
  std::uint64_t call = 0;
  Roster roster;
  std::string failure;
  BATON_MESSAGE(51, call, roster, failure)
};

// A row of the witness's store.
struct Record {
  std::string group;
  Roster roster;
  BATON_MESSAGE(52, group, roster)
};

using Message = std::variant<Ask, Tell, Record>;

std::string encode(const Message& message);
Message decode(std::string_view bytes);  // Throws DecodeError.

}  // namespace baton::broker::witness
