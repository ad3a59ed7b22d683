#pragma once

#include <cstddef>

#include "common/base/time.h"

namespace baton::broker {

struct HistorySettings {
  std::size_t bytes = std::size_t{256} << 20;  // 0 keeps none.
  Duration age = std::chrono::days(30);
};

}  // namespace baton::broker
