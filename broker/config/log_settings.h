#pragma once

#include "broker/base/output.h"

namespace baton::broker {

struct LogSettings {
  Severity level = Severity::info;
  bool json = false;
  std::size_t rate = 1000;  // Lines a second of each severity, of those that clients cause.
};

}  // namespace baton::broker
