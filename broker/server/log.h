#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <thread>

#include "broker/config/log_settings.h"

namespace baton::broker {

// Sends the log to stderr while it lives. Lines are written by another thread, and dropped if it falls
// behind, so that a stuck reader never stalls the broker.
class Logging {
 public:
  explicit Logging(const LogSettings& settings);
  Logging(const Logging&) = delete;
  Logging& operator=(const Logging&) = delete;
  ~Logging();

 private:
  std::jthread ticker_;
};

void set_log_level(Severity level);

// From any thread. Users' text must already be escaped.
void log(Severity severity, std::string_view line, Cause cause = Cause::broker);

// Why the broker exits.
void log_failure(std::string_view line);

}  // namespace baton::broker
