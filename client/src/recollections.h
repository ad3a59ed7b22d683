#pragma once

#include <baton/oversight.h>

#include "common/wire/history.h"

namespace baton::detail {

// What each member of a group remembers, before it is merged into one history.
struct Recollections {
  struct Member {
    std::string address;
    std::vector<wire::HistoryEntry> entries;
  };

  std::vector<Member> members;
  std::vector<std::string> notes;
  std::size_t last = 0;
  bool is_cut = false;    // Some member has older entries that were not fetched.
  bool is_whole = false;  // Every member answered, and was asked for all of its past.
};

History merged(Recollections recollections);

}  // namespace baton::detail
