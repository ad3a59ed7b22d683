#pragma once

#include <deque>

#include "broker/http/lock_reading.h"
#include "broker/http/name_search.h"
#include "broker/http/owner_search.h"

namespace baton::broker::http {

// Answers one query, a bounded piece in each turn. It finds the names, reads each of them, and then finds
// what their holders are waiting for.
class LockScan {
 public:
  explicit LockScan(LockQuery query);

  // Returns whether that was the last piece.
  bool read_piece(const Primary& primary, GroupTime now);
  LockList take_list() { return std::move(list_); }

 private:
  bool find_names(const Primary& primary, Effort& effort);
  bool read_locks(const Primary& primary, GroupTime now, Effort& effort);

  LockQuery query_;
  std::optional<NameSearch> search_;
  std::deque<LockReading> readings_;
  std::optional<OwnerSearch> owners_;
  LockList list_{.is_primary = true};
};

}  // namespace baton::broker::http
