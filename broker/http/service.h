#pragma once

#include <thread>

#include "broker/http/routes.h"

namespace baton::broker::http {

// The dashboard, metrics and health, served by one thread that sees the broker only through lookout().
class Service {
 public:
  // Throws std::system_error if it cannot listen.
  Service(const Address& numeric, Site site, const Doorbell& wake_loop);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  Lookout& lookout() { return lookout_; }

 private:
  Lookout lookout_;
  Connections connections_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace baton::broker::http
