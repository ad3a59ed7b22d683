#pragma once

#include <string>
#include <string_view>

#include "broker/primary/output.h"

namespace baton::broker {

// Sends the log to stderr while it lives. Lines are written by another thread, and the oldest are dropped
// if it falls behind, so that a stuck reader never stalls the broker.
class Logging {
 public:
  explicit Logging(Severity least);
  Logging(const Logging&) = delete;
  Logging& operator=(const Logging&) = delete;
  ~Logging();
};

// Users' text must already be escaped.
void log(Severity severity, std::string_view line);

}  // namespace baton::broker
