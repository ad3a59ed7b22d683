#pragma once

#include "broker/config/settings.h"
#include "common/http/http_server.h"

namespace baton::gateway {

// Decides who may ask. Its functions throw a Rejection.
class Door {
 public:
  explicit Door(const broker::Settings& settings)
      : hosts_(settings.http_hosts), tokens_(settings.keys), needs_token_(!tokens_.empty()) {
    hosts_.push_back(settings.listen.host);
  }

  // A web page can make its visitor's browser send a request to any address, and it must achieve nothing.
  void refuse_browsers(const HttpRequest& request) const;

  [[nodiscard]] broker::Access access_of(const HttpRequest& request) const;

  // Once it has had tokens it always needs one, even if none is left.
  void replace(broker::AllowedKeys tokens);
  [[nodiscard]] std::size_t token_count() const { return tokens_.size(); }

 private:
  std::vector<std::string> hosts_;
  broker::AllowedKeys tokens_;  // By their digests.
  bool needs_token_;
};

}  // namespace baton::gateway
