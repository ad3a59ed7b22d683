#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "common/base/time.h"

namespace baton {

// Stays awake for news that is about to come, since waking a thread costs more than a lock does. Beside a
// busy thread each yield loses a whole time slice, so slow yields turn it off, for longer each time.
class Spinner {
 public:
  // Lets other threads run. `now` must be fresh, and is so again afterwards. False means go to sleep.
  bool yield(Time& now) {
    if (now < off_until_.load()) return false;
    sched_yield();
    const Duration took = BootClock::now() - now;
    const Time before = std::exchange(now, now + took);
    if (took < slow_yield) return true;
    const Time was_off_until = off_until_.load();
    if (before < was_off_until) return false;  // Another thread has just seen the same.
    rest_ = before - was_off_until < 4 * slow_yield ? std::min(4 * rest_.load(), longest_rest) : slow_yield;
    off_until_ = now + rest_.load();
    return false;
  }

 private:
  static constexpr Duration slow_yield = std::chrono::milliseconds(1);
  static constexpr Duration longest_rest = std::chrono::milliseconds(500);

  std::atomic<Time> off_until_{};
  std::atomic<Duration> rest_ = slow_yield;
};

}  // namespace baton
