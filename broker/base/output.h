#pragma once

#include <string>
#include <utility>
#include <vector>

#include "broker/base/route.h"
#include "common/wire/messages.h"

namespace baton::broker {

enum class Severity : std::uint8_t { debug, info, warning };

// Lines that a client can cause at will are limited in rate, so that they cannot hide the others.
enum class Cause : std::uint8_t { broker, client };

struct LogLine {
  Severity severity;
  std::string text;
  Cause cause;
};

// What the core wants done. The shell empties it.
struct Output {
  std::vector<std::pair<Route, wire::BrokerFrame>> frames;
  std::vector<LogLine> log;
  bool greet_all = false;  // Tell every connection to look again for the primary.

  void send(Route route, wire::BrokerFrame frame) { frames.emplace_back(std::move(route), std::move(frame)); }
  void say(Severity severity, std::string line) { log.push_back({severity, std::move(line), Cause::broker}); }
  void say_of_client(Severity severity, std::string line) {
    log.push_back({severity, std::move(line), Cause::client});
  }
};

}  // namespace baton::broker
