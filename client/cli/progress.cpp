#include "client/cli/progress.h"

#include <baton/client.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "client/cli/job_words.h"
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
        state = obstacle_text(client->inspect(name), session);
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
