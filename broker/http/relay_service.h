#pragma once

#include <mutex>

#include "broker/http/gate.h"
#include "broker/relay/counts.h"

namespace baton::broker::http {

struct RelayVitals {
  Time seen_at;
  std::optional<std::string> unready;
  std::uint64_t epoch = 0;
  std::size_t clients = 0;
  std::size_t most_clients = 0;
  relay::Counts counts;
};

// A relay's metrics and health, served by one thread that rings the relay's loop for each answer.
class RelayService {
 public:
  // Throws std::system_error if it cannot listen.
  RelayService(const Address& numeric, Site site, const Doorbell& wake_loop);

  void publish(RelayVitals vitals);

 private:
  std::optional<HttpResponse> respond(const HttpRequest& request);

  Site site_;
  const Doorbell& wake_loop_;
  Doorbell published_;
  std::mutex mutex_;
  RelayVitals vitals_;
  HttpServer server_;
};

}  // namespace baton::broker::http
