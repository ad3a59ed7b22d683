#pragma once

#include <deque>
#include <nlohmann/json.hpp>

#include "broker/arbiter/http_client.h"

namespace baton::broker {

// Calls etcd's v3 JSON gateway, on whichever of its addresses works, and logs in if it has a user.
class EtcdGateway {
 public:
  using ReadReply = Roster (*)(const nlohmann::json&);

  // Throws std::runtime_error if a file is unusable.
  EtcdGateway(ArbiterSettings settings, const std::atomic<bool>& interrupted);

  // Throws ArbiterError with the cause at each address. The request must be safe to repeat.
  Roster call(const std::string& path, const nlohmann::json& request, ReadReply read_reply,
              Patience::Call call);

 private:
  struct Endpoint {
    HttpClient http;
    std::string token;
  };

  nlohmann::json call_at(Endpoint& endpoint, const std::string& path, const std::string& body,
                         Patience::Call call);
  void log_in(Endpoint& endpoint) const;

  ArbiterSettings settings_;
  std::deque<Endpoint> endpoints_;
  std::size_t current_ = 0;
};

}  // namespace baton::broker
