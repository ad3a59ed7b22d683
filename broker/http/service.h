#pragma once

#include "broker/http/routes.h"

namespace baton::broker::http {

// The dashboard, metrics and health, served by one thread that sees the broker only through views().
// The history's thread must be stopped before this is destroyed.
class Service {
 public:
  // Throws std::system_error if it cannot listen.
  Service(const Address& numeric, Site site, const Doorbell& wake_loop, HistoryThread& history)
      : views_(wake_loop, BootClock::now()),
        history_(history, views_.answers()),
        server_(numeric, connection_limit, views_.answers(),
                make_responder(std::move(site), views_, history_)) {}

  ViewExchange& views() { return views_; }

 private:
  ViewExchange views_;
  HistoryExchange history_;
  HttpServer server_;
};

}  // namespace baton::broker::http
