#include "client/cli/progress.h"

#include <baton/client.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "client/cli/observer.h"
#include "client/cli/output.h"
#include "common/base/flag_names.h"
#include "common/base/text.h"

namespace baton::cli {
namespace {

using namespace std::chrono_literals;

bool in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

std::string describe(const LockInfo& lock, std::uint64_t session) {
  std::string text = lock.holders.empty() ? "no holder yet" : "held by " + quoted(lock.holders.front().label);
  if (lock.holders.size() > 1) text += fmt::format(" and {} more", lock.holders.size() - 1);
  const auto own = std::ranges::find(lock.waiters, session, &WaiterInfo::session);
  if (own != lock.waiters.end())
    text += fmt::format(", place {} in the queue", own - lock.waiters.begin() + 1);
  return text;
}

void report_changes(const std::stop_token& stop, const ClientOptions& options,
                    const std::vector<std::string>& names, std::uint64_t session) {
  std::optional<Client> client;
  std::map<std::string, std::string> shown;
  for (auto pause = 500ms; sleep_for(pause, stop); pause = 1s) {
    if (in_background()) continue;
    for (const std::string& name : names) {
      if (stop.stop_requested()) return;
      std::string state;
      try {
        if (!client) client.emplace(options);
        state = describe(client->inspect(name), session);
      } catch (const std::exception& error) {
        state = with_flag_names(error.what());
      }
      if (state != shown[name] && !stop.stop_requested())
        tell(fmt::format("waiting for {}: {}", quoted(name), state));
      shown[name] = state;
    }
  }
}

}  // namespace

std::jthread show_progress(const Arguments& arguments, std::uint64_t session) {
  if (isatty(STDERR_FILENO) == 0 || !arguments.client.majority.empty()) return {};
  return std::jthread(report_changes, observer_options(arguments.client), arguments.names, session);
}

}  // namespace baton::cli
