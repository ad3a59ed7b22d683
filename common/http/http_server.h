#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/time.h"
#include "common/net/address.h"
#include "common/system/posix.h"

struct MHD_Connection;

namespace baton {

// A request's head. It is valid only during the call that it is given to.
class HttpRequest {
 public:
  HttpRequest(MHD_Connection* connection, std::string_view method, std::string_view path, Time asked_at)
      : method(method), path(path), asked_at(asked_at), connection_(connection) {}

  // Each is empty if the request lacks it.
  [[nodiscard]] std::string_view header(std::string_view name) const;
  [[nodiscard]] std::string_view parameter(std::string_view name) const;

  const std::string_view method;
  const std::string_view path;
  const Time asked_at;

 private:
  MHD_Connection* connection_;
};

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  const char* type = "text/plain; charset=utf-8";
  std::vector<std::pair<const char*, const char*>> headers;
};

// Serves HTTP with libmicrohttpd, on one thread of its own. A request that must wait takes no thread.
class HttpServer {
 public:
  // Gives the response, or nothing to be asked again: when `news` rings, and at least four times a second.
  using Responder = std::function<std::optional<HttpResponse>(const HttpRequest&)>;

  // Past `connection_limit`, a new connection takes the place of the oldest, and an idle one goes first.
  // Throws std::system_error if it cannot listen.
  HttpServer(const Address& numeric, std::size_t connection_limit, const Doorbell& news, Responder respond);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

 private:
  class Daemon;
  std::unique_ptr<Daemon> daemon_;
};

}  // namespace baton
