#pragma once

#include "broker/journal/store_queue.h"
#include "broker/replica/timing.h"

namespace baton::broker {

// Notices a disk that fails its writes, or does not finish them.
class DiskWatch {
 public:
  explicit DiskWatch(const StoreQueue& store) : store_(store) {}

  // Times the newest write, once the one that was being timed is done.
  void look(Time now) {
    if (since_ != never && !store_.is_stored(ticket_)) return;
    ticket_ = store_.last_ticket();
    since_ = store_.is_stored(ticket_) ? never : now;
  }

  [[nodiscard]] bool is_failing(Time now) const { return store_.failure() || is_stuck(now); }

  [[nodiscard]] Problem problem(Time now) const {
    if (store_.failure() || !is_stuck(now)) return store_.failure();
    return "its disk is stuck: a write has not finished, and new sessions wait for it";
  }

 private:
  [[nodiscard]] bool is_stuck(Time now) const { return now - timing::store_lag > since_; }

  const StoreQueue& store_;
  std::uint64_t ticket_ = 0;
  Time since_ = never;
};

}  // namespace baton::broker
