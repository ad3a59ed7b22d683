#include "broker/server/http_start.h"

#include <fmt/core.h>

#include <system_error>

#include "broker/server/log.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

template <class Service>
std::unique_ptr<Service> start_service(const Settings& settings, const Doorbell& wake_loop, bool shows_names,
                                       auto&... sources) {
  if (!settings.http) return nullptr;
  const std::string address = escaped(settings.http->text());
  http::Site site{settings.listen.text(),   settings.http_password, settings.http_hosts, shows_names,
                  settings.key.has_value(), *settings.http};
  site.hosts.push_back(settings.http->host);
  // A standby's page links to the primary by the host that it listens on.
  if (!settings.listen.is_ipc()) site.hosts.push_back(settings.listen.host);
  try {
    auto service = std::make_unique<Service>(settings.http->resolve().front(), site, wake_loop, sources...);
    log(Severity::info, fmt::format("{} at http://{}/{}", shows_names ? "dashboard and metrics" : "metrics",
                                    address, shows_names ? "" : "metrics"));
    return service;
  } catch (const std::system_error& error) {
    const std::string problem = fmt::format(
        "cannot serve HTTP on {}: {}. Give --http another address, or off", address, error.code().message());
    if (settings.http_given) throw std::runtime_error(problem);
    log(Severity::warning, problem);
    return nullptr;
  }
}

}  // namespace

std::unique_ptr<http::Service> start_http(const Settings& settings, const Doorbell& wake_loop,
                                          HistoryThread& history) {
  // Keys limit who sees which names, so showing them all to every local user has to be a choice.
  const bool shows_names = !settings.key || settings.http_given || !settings.http_password.empty();
  return start_service<http::Service>(settings, wake_loop, shows_names, history);
}

std::unique_ptr<http::RelayService> start_relay_http(const Settings& settings, const Doorbell& wake_loop) {
  return start_service<http::RelayService>(settings, wake_loop, /*shows_names=*/false);
}

}  // namespace baton::broker
