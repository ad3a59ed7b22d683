// Helpers for the threads that look at a queue while the main thread waits in it.
#pragma once

#include <baton/options.h>

#include "common/system/sleep.h"

namespace baton::cli {

// Each such thread has a Client of its own. Its timeout is short, so that an outage cannot make the thread
// slow to stop.
inline ClientOptions observer_options(ClientOptions options) {
  options.connect_timeout = std::chrono::milliseconds(500);
  options.parent.reset();
  return options;
}

}  // namespace baton::cli
