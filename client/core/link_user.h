#pragma once

#include "client/core/context.h"

namespace baton::client {

// What the links to the brokers need of the core that uses them, which is a client's or a relay's.
class LinkUser {
 public:
  LinkUser() = default;
  LinkUser(const LinkUser&) = delete;
  LinkUser& operator=(const LinkUser&) = delete;
  virtual ~LinkUser() = default;

  virtual void advance(Time now) = 0;
  virtual Output& output() = 0;

  virtual void receive(Link link, wire::BrokerFrame frame) = 0;
  virtual void greeted(Link link) = 0;
  virtual void send_failed(Link link) = 0;
  virtual void link_down(Link link) = 0;  // Its connection has closed, or was refused.
  virtual void note_problem(Link link, std::string problem) = 0;

  // The link sent something that cannot be read, or will not have this client's key.
  virtual void garbled(Link link, const Error& error) = 0;
};

}  // namespace baton::client
