#pragma once

#include "common/base/time.h"

namespace baton::broker::http {

// Since 1970, as the history counts.
inline Duration wall_time() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now().time_since_epoch());
}

}  // namespace baton::broker::http
