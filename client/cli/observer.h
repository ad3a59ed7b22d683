// Helpers for the threads that look at a queue while the main thread waits in it.
#pragma once

#include <baton/options.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace baton::cli {

// Each such thread has a Client of its own. Its timeout is short, so that an outage cannot make the thread
// slow to stop.
inline ClientOptions observer_options(ClientOptions options) {
  options.connect_timeout = std::chrono::milliseconds(500);
  options.parent.reset();
  return options;
}

// Returns false if `stop` ended the sleep early.
inline bool sleep_for(std::chrono::milliseconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace baton::cli
