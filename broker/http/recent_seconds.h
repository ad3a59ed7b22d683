#pragma once

#include <deque>

#include "broker/http/views.h"

namespace baton::broker::http {

// The last minutes, so that a chart is full when its page opens. It needs no timer: nothing changes while
// the loop sleeps, so the next turn fills in the seconds between.
class RecentSeconds {
 public:
  explicit RecentSeconds(Time now) : second_ends_(now + std::chrono::seconds(1)) {}

  [[nodiscard]] bool is_due(Time now) const { return now >= second_ends_; }
  void close_seconds(Time now, const Counts& counts, std::uint64_t waits);
  [[nodiscard]] std::vector<Second> seconds() const { return {seconds_.begin(), seconds_.end()}; }

 private:
  std::deque<Second> seconds_;
  Second totals_;
  Time second_ends_;
};

}  // namespace baton::broker::http
