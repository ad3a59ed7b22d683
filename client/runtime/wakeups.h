#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <vector>

#include "common/system/spinner.h"

namespace baton::detail {

// What one thread is told while it sleeps. Unlike a condition variable, it wakes without the mutex.
class Wakeup {
 public:
  enum Reason : std::uint8_t { done = 1, turn_to_read = 2 };

  // Returns the reasons given since the last call, once there is one.
  unsigned wait(Spinner& spinner);

  // Only under the mutex, when no more can come.
  unsigned take() { return state_.exchange(0); }

 private:
  friend class WakingMutex;
  static constexpr unsigned asleep = 4;

  std::atomic<std::uint32_t> state_ = 0;
};

// Wakes threads only once it is unlocked, since they would otherwise wake just to sleep on it.
class WakingMutex {
 public:
  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock();

  // The sleeper may destroy `wakeup` at once.
  void wake(Wakeup& wakeup, Wakeup::Reason reason);

 private:
  pthread_mutex_t mutex_ = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
  std::vector<const void*> to_wake_;
};

}  // namespace baton::detail
