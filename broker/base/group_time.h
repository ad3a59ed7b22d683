#pragma once

#include "common/base/time.h"

namespace baton::broker {

// Group time is how long the group has existed, as its primaries have counted it. A new epoch carries on from
// the last reading that it knows of, so group time may fall behind real time, but never leaps ahead. It is a
// type of its own because a machine's Time means nothing on another machine, or after a reboot.
struct GroupTimeline;
using GroupTime = std::chrono::time_point<GroupTimeline, Duration>;

inline constexpr GroupTime group_never = GroupTime::max();

// The value at which group time starts, so that it can order waits that began before the group did.
inline constexpr Duration greatest_age = std::chrono::hours(24 * 365);

// Converts between group time and this machine's time.
class GroupClock {
 public:
  GroupClock() = default;

  // A clock that read `reading` at this machine's `moment`.
  GroupClock(GroupTime reading, Time moment)
      : offset_(reading.time_since_epoch() - moment.time_since_epoch()) {}

  [[nodiscard]] GroupTime at(Time moment) const { return GroupTime(moment.time_since_epoch() + offset_); }
  [[nodiscard]] Time moment_of(GroupTime reading) const {
    return reading == group_never ? never : Time(reading.time_since_epoch() - offset_);
  }

 private:
  Duration offset_{};
};

}  // namespace baton::broker
