#pragma once

#include <string_view>
#include <vector>

#include "broker/replica/peer_messages.h"

namespace baton::test {

struct Machine {
  enum Kind : std::uint8_t { broker, client, arbiter, relay };
  Kind kind = broker;
  std::size_t index = 0;

  auto operator<=>(const Machine&) const = default;
};

// How the network and the disks behave, and a view of all that passes. By default nothing goes wrong.
class Weather {
 public:
  virtual ~Weather() = default;

  // The delay of each copy of a message that arrives.
  virtual std::vector<Duration> trips(Machine /*from*/, Machine /*to*/, Duration usual) { return {usual}; }
  virtual bool can_connect(Machine /*from*/, Machine /*to*/) { return true; }
  virtual Duration disk_delay(Duration usual) { return usual; }

  virtual void sent(Machine /*from*/, Machine /*to*/, const wire::ClientFrame& /*frame*/) {}
  virtual void sent(Machine /*from*/, Machine /*to*/, const wire::BrokerFrame& /*frame*/) {}
  virtual void sent(Machine /*from*/, Machine /*to*/, const broker::peer::Frame& /*frame*/) {}
  virtual void logged(Machine /*who*/, std::string_view /*line*/) {}
  virtual void reconnected(Machine /*client*/) {}

  // It is `late` if its sender had given up on it.
  virtual void swapped(Machine /*by*/, const broker::Roster& /*roster*/, bool /*late*/, bool /*answered*/) {}
};

}  // namespace baton::test
