// The subcommands about the brokers themselves.
#include <baton/client.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "client/cli/commands.h"
#include "client/cli/help.h"
#include "client/cli/json.h"
#include "client/cli/output.h"
#include "common/base/text.h"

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

// Clients that are given two groups as one can each choose another. Says so, and returns whether it did.
bool tell_of_two_groups(std::span<const BrokerStatus> list) {
  for (const BrokerStatus& one : list) {
    for (const BrokerStatus& other : list) {
      if (one.group == 0 || other.group == 0 || one.group == other.group) continue;
      tell(
          fmt::format("{} (group {:016x}) and {} (group {:016x}) are unrelated, so each could grant the same "
                      "lock: list the members of one group only",
                      escaped(one.address), one.group, escaped(other.address), other.group));
      return true;
    }
  }
  return false;
}

// For a moment that is a failover. If it lasts, they are split, or one runs alone on a copied data folder.
void tell_of_two_primaries(std::span<const BrokerStatus> list) {
  for (const BrokerStatus& one : list) {
    for (const BrokerStatus& other : list) {
      if (one.role != Role::primary || other.role != Role::primary || one.epoch >= other.epoch) continue;
      return tell(fmt::format("{} is still primary, though {} has a later epoch: if that lasts, stop it",
                              escaped(one.address), escaped(other.address)));
    }
  }
}

// `brokers` has the members of each group in turn.
int status_of_majority(const std::vector<std::string>& groups, const std::vector<BrokerStatus>& brokers) {
  std::size_t serving = 0;
  bool is_mixed = false;
  auto first = brokers.begin();
  for (const std::string& group : groups) {
    const auto last = first + std::ssize(split_list(group));
    is_mixed = tell_of_two_groups({first, last}) || is_mixed;
    if (std::ranges::find(first, last, Role::primary, &BrokerStatus::role) != last) ++serving;
    first = last;
  }
  if (serving > groups.size() / 2) return is_mixed ? exit_code::usage : exit_code::ok;
  tell(fmt::format("no majority: a primary answered in {} of {} groups, and a lock needs {}", serving,
                   groups.size(), groups.size() / 2 + 1));
  return exit_code::unavailable;
}

}  // namespace

int status(const Arguments& arguments) {
  const std::vector<BrokerStatus> brokers = Client(arguments.client).status();
  print_brokers(brokers, arguments.json);
  if (!arguments.client.majority.empty()) return status_of_majority(arguments.client.majority, brokers);
  if (tell_of_two_groups(brokers)) return exit_code::usage;
  tell_of_two_primaries(brokers);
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
  Client client(arguments.client);
  for (const BrokerStatus& broker : client.status()) {
    if (!broker.promotion_discards.empty() && arguments.client.majority.empty())
      tell(fmt::format("promoting {} discards {}", escaped(broker.address), broker.promotion_discards));
  }
  if (!arguments.force)
    throw std::invalid_argument("make sure that the old primary is stopped, then add --force");
  print_brokers({client.force_promote()}, arguments.json);
  return exit_code::ok;
}

int reconfigure(const Arguments& arguments) {
  if (arguments.alone == arguments.arbiter.has_value())
    throw std::invalid_argument("give either --arbiter or --alone; see 'baton reconfigure --help'");
  print_brokers({Client(arguments.client).reconfigure(arguments.arbiter)}, arguments.json);
  return exit_code::ok;
}

}  // namespace baton::cli
