#include "common/system/clock.h"

#include <algorithm>
#include <climits>
#include <ctime>
#include <limits>

namespace baton {

Time BootClock::now() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return Time(std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1000));
}

int poll_timeout(Time deadline, Time now) {
  if (deadline == never) return -1;
  if (deadline <= now) return 0;
  return static_cast<int>(
      std::chrono::ceil<std::chrono::milliseconds>(std::min<Duration>(deadline - now, std::chrono::hours(1)))
          .count());
}

}  // namespace baton
