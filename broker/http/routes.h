#pragma once

#include "broker/http/connections.h"
#include "broker/http/lookout.h"

namespace baton::broker::http {

struct Site {
  std::string broker_address;
  std::string password;            // Empty for none.
  std::vector<std::string> hosts;  // Names that it answers to, besides localhost.
  bool shows_names = true;         // Without it, there are only metrics and health.
};

Connections::Responder make_responder(Site site, Lookout& lookout);

}  // namespace baton::broker::http
