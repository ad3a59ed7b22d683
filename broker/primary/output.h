#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/messages.h"

namespace baton::broker {

// Names one connection. It proves nothing about who is behind it.
using Route = std::string;

enum class Severity : std::uint8_t { debug, info, warning };

// What the core wants done. The shell empties it.
struct Output {
  std::vector<std::pair<Route, wire::BrokerFrame>> frames;
  std::vector<std::pair<Severity, std::string>> log;
  bool greet_all = false;  // Tell every connection to look again for the primary.

  void send(Route route, wire::BrokerFrame frame) { frames.emplace_back(std::move(route), std::move(frame)); }
  void say(Severity severity, std::string line) { log.emplace_back(severity, std::move(line)); }
};

}  // namespace baton::broker
