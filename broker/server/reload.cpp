#include "broker/server/reload.h"

#include <fmt/core.h>

#include "broker/server/log.h"

namespace baton::broker {

Keyring::Losses reload_config(const Settings& settings, Keyring& keyring) try {
  Reread reread = reread_config(settings);
  set_log_level(reread.log_level);
  for (const std::string& why : reread.ignored) log(Severity::warning, why);
  if (!keyring.has_keys()) {
    log(Severity::info, "reloaded the config file");
    return {};
  }
  const std::size_t count = reread.keys.size();
  Keyring::Losses losses = keyring.replace(std::move(reread.keys));
  log(Severity::info, fmt::format("reloaded {} keys; {} removed or narrowed", count, losses.names.size()));
  return losses;
} catch (const std::invalid_argument& error) {
  log(Severity::warning,
      fmt::format("the keys stay as they were, and so does the log level: {}", error.what()));
  return {};
}

}  // namespace baton::broker
