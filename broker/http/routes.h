#pragma once

#include "broker/http/view_exchange.h"
#include "common/http/http_server.h"

namespace baton::broker::http {

struct Site {
  std::string broker_address;
  std::string password;            // Empty for none.
  std::vector<std::string> hosts;  // Names that it answers to, besides localhost.
  bool shows_names = true;         // Without it, there are only metrics and health.
};

HttpServer::Responder make_responder(Site site, ViewExchange& views);

}  // namespace baton::broker::http
