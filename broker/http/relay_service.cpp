#include "broker/http/relay_service.h"

#include "broker/http/metrics.h"
#include "common/system/clock.h"

namespace baton::broker::http {

RelayService::RelayService(const Address& numeric, Site site, const Doorbell& wake_loop)
    : site_(std::move(site)),
      wake_loop_(wake_loop),
      server_(numeric, connection_limit, published_, [this](const HttpRequest& request) {
        std::optional<HttpResponse> response = respond(request);
        if (response) add_policy(*response);
        return response;
      }) {}

void RelayService::publish(RelayVitals vitals) {
  const std::scoped_lock lock(mutex_);
  vitals_ = std::move(vitals);
  published_.ring();
}

std::optional<HttpResponse> RelayService::respond(const HttpRequest& request) {
  if (std::optional<HttpResponse> refusal = refusal_of(request, site_)) return refusal;
  if (request.path != "/metrics" && request.path != "/healthz" && request.path != "/readyz")
    return HttpResponse{404, "this is a relay, which has only /metrics, /healthz and /readyz\n"};
  const std::scoped_lock lock(mutex_);
  if (vitals_.seen_at < request.asked_at) {
    wake_loop_.ring();
    if (BootClock::now() < request.asked_at + std::chrono::seconds(2)) return std::nullopt;
    return HttpResponse{503, "the relay has not answered in 2s\n"};
  }
  if (request.path == "/metrics") return HttpResponse{200, metrics_text(vitals_), metrics_type};
  if (request.path == "/healthz") return HttpResponse{200, "ok\n"};
  return vitals_.unready ? HttpResponse{503, *vitals_.unready + '\n'} : HttpResponse{200, "relay\n"};
}

}  // namespace baton::broker::http
