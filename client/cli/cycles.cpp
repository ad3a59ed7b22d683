#include "client/cli/cycles.h"

#include <baton/client.h>
#include <fmt/core.h>

#include <algorithm>

#include "client/cli/commands.h"
#include "client/cli/observer.h"
#include "client/cli/output.h"
#include "common/base/text.h"

namespace baton::cli {
namespace {

using namespace std::chrono_literals;

// Majority mode and brokers of release 0.1 report no cycles, and no broker reports a poller's. But the client
// can see for itself whether its parent holds the very name that it waits for.
bool parent_blocks(Client& client, const Arguments& arguments, const std::string& name) {
  // Another permit may yet come free, and a reader of several names may be waiting for one of the others.
  if (arguments.acquire.limit.value_or(1) > 1 || arguments.acquire.permits) return false;
  if (arguments.acquire.mode == Mode::shared && arguments.names.size() > 1) return false;
  return client.check(name, arguments.client.parent->token);  // All the parent's names share one token.
}

std::vector<std::string> find_cycle(Client& client, const Arguments& arguments, const std::string& name,
                                    std::uint64_t session) {
  if (arguments.client.majority.empty()) {
    const LockInfo lock = client.inspect(name);
    const auto own = std::ranges::find(lock.waiters, session, &WaiterInfo::session);
    if (own != lock.waiters.end() && !own->cycle.empty()) return own->cycle;
  }
  return parent_blocks(client, arguments, name) ? std::vector{name} : std::vector<std::string>{};
}

void look_for_cycle(const std::stop_token& stop, const Arguments& arguments, std::uint64_t session) {
  std::optional<Client> client;
  // A reader can share a lock with its parent, so a slow grant must not be mistaken for a cycle.
  const auto first_pause = arguments.acquire.mode == Mode::shared ? 2000ms : 250ms;
  for (auto pause = first_pause; sleep_for(pause, stop); pause = std::min(pause * 2, 8000ms)) {
    try {
      if (!client) client.emplace(observer_options(arguments.client));
      for (const std::string& name : arguments.names) {
        const std::vector<std::string> cycle = find_cycle(*client, arguments, name, session);
        if (stop.stop_requested()) return;
        if (cycle.empty()) continue;
        return tell(describe_cycle("this process", cycle) +
                    ". It keeps waiting, but will wait for ever unless one of them gives up");
      }
    } catch (const std::exception&) {
      continue;  // If the trouble lasts, the wait itself reports it.
    }
  }
}

}  // namespace

std::string describe_cycle(const std::string& waiter, const std::vector<std::string>& cycle) {
  std::string chain;
  for (const std::string& name : cycle)
    chain += (chain.empty() ? "" : ", whose holder needs ") + quoted(name);
  return fmt::format("a cycle of locks: {0} waits for {1}, whose holder started {0}", waiter, chain);
}

std::jthread warn_of_cycle(const Arguments& arguments, std::uint64_t session) {
  if (!arguments.client.parent || arguments.action == throttle) return {};
  return std::jthread(look_for_cycle, std::cref(arguments), session);
}

}  // namespace baton::cli
