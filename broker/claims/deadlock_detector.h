#pragma once

#include "broker/sessions/sessions.h"
#include "broker/table/lock_table.h"

namespace baton::broker {

// A wait that must end to break a cycle.
struct Deadlock {
  wire::SessionId session = 0;
  wire::Id id = 0;
  std::string description;
};

// Decides when to search for deadlocks, and puts what it finds into words.
class DeadlockDetector {
 public:
  DeadlockDetector(const LockTable& table, const Sessions& sessions) : table_(table), sessions_(sessions) {}

  // Call this after whatever can close a cycle: a wait that lasts, or a grant to an owner that has other
  // waits.
  void suspect(GroupTime now);
  [[nodiscard]] GroupTime deadline() const { return search_at_; }
  std::vector<Deadlock> search();

 private:
  const LockTable& table_;
  const Sessions& sessions_;
  GroupTime search_at_ = group_never;
};

}  // namespace baton::broker
