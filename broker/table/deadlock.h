#pragma once

#include "broker/table/lock_table.h"

namespace baton::broker {

// `wait` cannot be granted until the owner of `hold` moves on. The hold is on another name if the wait is
// behind one for several names.
struct Blockage {
  const Claim* wait = nullptr;
  const Claim* hold = nullptr;
};

// Each hold's owner makes the next wait, and the last's makes the first. Ending the first breaks it.
using Cycle = std::vector<Blockage>;

// Plays the queues forward as if every owner that is not waiting released all that it holds. What is still
// waiting then is stuck for good. Returns enough cycles to free it all, each starting at its last wait
// in the queues' order.
std::vector<Cycle> find_deadlocks(const LockTable& table);

}  // namespace baton::broker
