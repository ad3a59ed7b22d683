// The subcommands about the brokers themselves.
#include <baton/client.h>
#include <fmt/core.h>

#include <algorithm>

#include "client/cli/commands.h"
#include "client/cli/help.h"
#include "client/cli/json.h"
#include "client/cli/output.h"
#include "common/text.h"

namespace baton::cli {
namespace {

void print_brokers(const std::vector<BrokerStatus>& brokers, bool json) {
  if (json) return print(status_json(brokers));
  Table rows{{"ADDRESS", "ROLE", "EPOCH", "IN-SYNC", "SESSIONS", "HOLDS", "WAITS", "VERSION"}};
  for (const BrokerStatus& broker : brokers) {
    const auto shown = [&](Role role, const std::string& text) { return broker.role == role ? text : "-"; };
    rows.push_back({escaped(broker.address), role_name(broker.role), std::to_string(broker.epoch),
                    shown(Role::standby, broker.in_sync ? "yes" : "no"),
                    shown(Role::primary, std::to_string(broker.sessions)),
                    shown(Role::primary, std::to_string(broker.holds)),
                    shown(Role::primary, std::to_string(broker.waits)), broker.version});
    if (broker.role == Role::unreachable) std::fill(rows.back().begin() + 2, rows.back().end(), "-");
  }
  print_table(rows);
  for (const BrokerStatus& broker : brokers) {
    for (const std::string& note : broker.notes)
      print(fmt::format("{}: {}\n", escaped(broker.address), note));
  }
}

// `brokers` has the members of each group in turn.
int status_of_majority(const std::vector<std::string>& groups, const std::vector<BrokerStatus>& brokers) {
  std::size_t serving = 0;
  auto first = brokers.begin();
  for (const std::string& group : groups) {
    const auto last = first + std::ssize(split_list(group));
    if (std::ranges::find(first, last, Role::primary, &BrokerStatus::role) != last) ++serving;
    first = last;
  }
  if (serving > groups.size() / 2) return exit_code::ok;
  tell(fmt::format("no majority: a primary answered in {} of {} groups, and a lock needs {}", serving,
                   groups.size(), groups.size() / 2 + 1));
  return exit_code::unavailable;
}

}  // namespace

int status(const Arguments& arguments) {
  const std::vector<BrokerStatus> brokers = Client(arguments.client).status();
  print_brokers(brokers, arguments.json);
  if (!arguments.client.majority.empty()) return status_of_majority(arguments.client.majority, brokers);
  const auto any_is = [&brokers](Role role) {
    return std::any_of(brokers.begin(), brokers.end(),
                       [role](const auto& broker) { return broker.role == role; });
  };
  if (any_is(Role::primary)) return exit_code::ok;
  tell(any_is(Role::standby) ? "no primary answered: give --broker all of the group, and see the notes"
                             : "no primary answered: start batond, or give its address with --broker");
  return exit_code::unavailable;
}

int switchover(const Arguments& arguments) {
  print_brokers({Client(arguments.client).switchover()}, arguments.json);
  return exit_code::ok;
}

int promote(const Arguments& arguments) {
  tell(help::promotion_risk);
  if (!arguments.force)
    throw std::invalid_argument("make sure that the old primary is stopped, then add --force");
  print_brokers({Client(arguments.client).force_promote()}, arguments.json);
  return exit_code::ok;
}

}  // namespace baton::cli
