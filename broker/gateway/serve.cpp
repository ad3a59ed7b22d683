#include <fmt/core.h>

#include <system_error>

#include "broker/gateway/gateway.h"
#include "broker/server/log.h"
#include "broker/server/server.h"
#include "broker/server/signals.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

void reload_gateway(const Settings& settings, gateway::Gateway& gateway) try {
  Reread reread = reread_config(settings);
  set_log_level(reread.log_level);
  for (const std::string& why : reread.ignored) log(Severity::warning, why);
  const std::size_t count = reread.keys.size();
  gateway.replace_tokens(std::move(reread.keys));
  log(Severity::info, fmt::format("reloaded {} tokens", count));
} catch (const std::invalid_argument& error) {
  log(Severity::warning,
      fmt::format("the tokens stay as they were, and so does the log level: {}", error.what()));
}

}  // namespace

void serve_as_gateway(const Settings& settings, int stop_signals) {
  ClientOptions client = settings.gateway.client;
  client.warn_if_env_differs = false;
  client.log = [](LogLevel level, const std::string& line) {
    if (!line.starts_with(pause_notice))
      log(level == LogLevel::warning ? Severity::warning : Severity::info, line);
  };
  const std::string address = escaped(settings.listen.text());
  std::optional<gateway::Gateway> gateway;
  try {
    gateway.emplace(settings, std::move(client));
  } catch (const std::system_error& error) {
    throw std::runtime_error(fmt::format("cannot listen on {}: {}. Give --listen another address", address,
                                         error.code().message()));
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error(fmt::format("cannot use --tls-cert and --tls-key: {}", error.what()));
  }
  log(Severity::info, fmt::format("batond {} listening on {}://{} as a gateway", BATON_VERSION,
                                  settings.gateway.certificate.empty() ? "http" : "https", address));
  for (gateway->run_until(stop_signals); next_signal_is_reload(stop_signals);
       gateway->run_until(stop_signals))
    reload_gateway(settings, *gateway);
  log(Severity::info, "stopping");
}

}  // namespace baton::broker
