#include "broker/http/recent_seconds.h"

namespace baton::broker::http {
namespace {

constexpr std::int64_t seconds_kept = 300;

}  // namespace

void RecentSeconds::close_seconds(Time now, const Counts& counts, std::uint64_t waits) {
  const std::int64_t quiet_seconds = (now - second_ends_) / std::chrono::seconds(1);
  second_ends_ += std::chrono::seconds(quiet_seconds + 1);
  const Second totals{counts.waits.count(), counts.queued_grants};
  seconds_.push_back({totals.grants - totals_.grants, totals.queued_grants - totals_.queued_grants, waits});
  totals_ = totals;
  seconds_.insert(seconds_.end(), std::min(quiet_seconds, seconds_kept), {.waits = waits});
  while (seconds_.size() > seconds_kept) seconds_.pop_front();
}

}  // namespace baton::broker::http
