#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "common/base/time.h"

namespace baton {

// Returns false if `stop` ended the sleep early.
inline bool sleep_for(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace baton
