// What a broker remembers of the past, and the frames that ask for it. All are from release 0.2.
#pragma once

#include <vector>

#include "common/wire/terms.h"

namespace baton::wire {

// Why a hold ended.
enum class Cause : std::uint8_t {
  released = 0,
  expired = 1,
  ttl = 2,
  evicted = 3,
  revoked = 4,
  preempted = 5
};

struct HistoryEntry {
  enum class Kind : std::uint8_t {
    hold = 0,    // One that has ended.
    grant = 1,   // One that began after a wait, in case another member sees it end.
    action = 2,  // What an operator did, or the group did by itself.
    gap = 3,     // A span of which some entries are missing.
  };

  Kind type{};
  Duration began{};  // Since 1970, by the wall clock of the broker that recorded it.
  Duration lasted{};
  std::string name;  // An action's may be a prefix, or empty.
  std::string label;
  Token token = 0;
  Duration waited{};  // Negative if the hold was granted in an earlier epoch.
  Cause cause{};
  bool shared = false;
  Slots slots;
  std::string key;
  std::string action;
  std::string detail;  // It is safe to print.
  BATON_FIELDS(type, began, lasted, name, label, token, waited, cause, shared, slots, key, action, detail)
};

// Any member answers, with what it has recorded itself.
struct ListHistory {
  Id call = 0;
  std::string prefix;
  bool exact = false;
  Duration since{};  // How long ago. 0 asks for all.
  Duration until{};
  std::uint64_t cursor = 0;
  BATON_MESSAGE(13, call, prefix, exact, since, until, cursor)
};

// Later pages have older entries.
struct HistoryPage {
  Id call = 0;
  std::vector<HistoryEntry> entries;
  std::uint64_t cursor = 0;   // Ask again from here, unless 0.
  std::uint32_t members = 0;  // How many the group has.
  BATON_MESSAGE(8, call, entries, cursor, members)
};

}  // namespace baton::wire
