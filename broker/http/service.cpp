#include "broker/http/service.h"

namespace baton::broker::http {

Service::Service(const Address& numeric, Site site, const Doorbell& wake_loop)
    : lookout_(wake_loop, BootClock::now()),
      connections_(listening_socket(numeric), make_responder(std::move(site), lookout_)),
      thread_([this] {
        while (!stopping_) connections_.turn(lookout_.answers());
      }) {}

Service::~Service() {
  stopping_ = true;
  lookout_.answers().ring();
  thread_.join();
}

}  // namespace baton::broker::http
