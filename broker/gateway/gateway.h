#pragma once

#include "broker/gateway/calls.h"
#include "broker/gateway/door.h"

namespace baton::gateway {

// Locks over HTTP. It is a client of the brokers like any other, and keeps nothing between requests.
class Gateway {
 public:
  // Throws if it cannot listen.
  Gateway(const broker::Settings& settings, ClientOptions client);
  Gateway(const Gateway&) = delete;
  Gateway& operator=(const Gateway&) = delete;

  // Tells those who wait to ask elsewhere.
  ~Gateway();

  // Serves until the descriptor is readable.
  void run_until(int stop);

  // Ends the requests that their tokens may no longer make.
  void replace_tokens(broker::AllowedKeys tokens);

 private:
  struct Route {
    std::string_view method;
    const char* path;
    bool needs_token;
    std::function<void(const CallPointer&)> serve;
  };

  bool turn(int stop, Time deadline);
  void handle(const std::shared_ptr<HttpExchange>& exchange);
  void route(const CallPointer& call);
  void keep_session(Time now);
  [[nodiscard]] bool has_broker();
  HttpResponse readiness();
  HttpResponse metrics();

  Door door_;
  Calls calls_;
  std::vector<Route> routes_;
  Time connect_at_;
  std::string outage_ = "it has not reached a broker yet";  // Empty while it has a session.
  ExchangeServer server_;
};

}  // namespace baton::gateway
