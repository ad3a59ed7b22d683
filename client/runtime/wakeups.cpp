#include "client/runtime/wakeups.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

namespace baton::detail {

unsigned Wakeup::wait(Spinner& spinner) {
  // Threads that take turns on a core are spared a sleep and a wake-up each.
  constexpr int most_yields = 8;
  Time now = BootClock::now();
  for (int yields = 0; yields < most_yields && state_ == 0 && spinner.yield(now);) ++yields;
  if (std::uint32_t idle = 0; state_.compare_exchange_strong(idle, asleep)) {
    while (state_ == asleep) syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, asleep, nullptr);
  }
  return take() & ~asleep;
}

void WakingMutex::wake(Wakeup& wakeup, Wakeup::Reason reason) {
  const void* address = &wakeup.state_;
  if (wakeup.state_.fetch_or(reason) == Wakeup::asleep) to_wake_.push_back(address);
}

// An address may have a new owner by now. Every user of a futex allows for that spurious wake-up.
void WakingMutex::unlock() {
  const std::vector<const void*> addresses = std::exchange(to_wake_, {});
  pthread_mutex_unlock(&mutex_);
  for (const void* address : addresses) syscall(SYS_futex, address, FUTEX_WAKE_PRIVATE, 1);
}

}  // namespace baton::detail
