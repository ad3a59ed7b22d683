// Options from text and from the environment.
#include <baton/error.h>
#include <baton/options.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>

#include "client/src/arguments.h"
#include "common/base/text.h"
#include "common/base/time.h"
#include "common/net/address.h"
#include "common/wire/validate.h"

namespace baton {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void read_duration(const char* name, TimeSpan& target) {
  try {
    if (const auto text = trim(variable(name)); !text.empty()) target = parse_duration(text);
  } catch (const std::invalid_argument& error) {
    throw Error(ErrorCode::invalid_argument, fmt::format("{}: {}", name, error.what()));
  }
}

// Each variable has a line for each lock, but a lone name may have line breaks of its own. The parent is only
// advice, so variables that something else has set are no error.
std::optional<ParentHold> parent_from(std::string_view names, std::string_view tokens) {
  const std::string_view token = tokens.substr(0, tokens.find('\n'));
  ParentHold parent{std::string(token == tokens ? names : names.substr(0, names.find('\n')))};
  const char* end = token.data() + token.size();
  const bool is_number = std::from_chars(token.data(), end, parent.token).ptr == end;
  if (!is_number || parent.token == 0 || problem_with_name(parent.name)) return std::nullopt;
  return parent;
}

bool names_only(std::string_view list, const Address& address) {
  try {
    return std::ranges::all_of(split_list(list),
                               [&](const std::string& item) { return Address::parse(item) == address; });
  } catch (const std::invalid_argument&) {
    return false;
  }
}

}  // namespace

// A program and a `baton` command that were meant to share a lock would each hold it, at different brokers.
std::optional<std::string> detail::warning_of_unread_variable(const ClientOptions& options,
                                                              const char* variable) {
  if (!options.warn_if_env_differs || variable == nullptr || options.brokers != ClientOptions{}.brokers)
    return std::nullopt;
  static std::atomic<bool> has_warned = false;
  if (names_only(variable, Address::parse(options.brokers.front())) || has_warned.exchange(true))
    return std::nullopt;
  return fmt::format(
      "BATON_BROKER is {}, but this client uses the default, {}. To follow the variable, make the client "
      "with from_env()",
      quoted(variable), options.brokers.front());
}

TimeSpan TimeSpan::parse(std::string_view text) {
  try {
    return parse_duration(text);
  } catch (const std::invalid_argument& error) {
    throw Error(ErrorCode::invalid_argument, error.what());
  }
}

ClientOptions ClientOptions::from_env() {
  ClientOptions options;
  if (const auto brokers = variable("BATON_BROKER"); !brokers.empty()) options.brokers = split_list(brokers);
  read_duration("BATON_SESSION_TIMEOUT", options.session_timeout);
  read_duration("BATON_CONNECT_TIMEOUT", options.connect_timeout);
  options.label = variable("BATON_LABEL");
  options.key = variable("BATON_KEY");
  options.broker_keys = split_list(variable("BATON_BROKER_KEY"));
  options.parent = parent_from(variable("BATON_LOCK"), variable("BATON_TOKEN"));
  options.warn_if_env_differs = false;
  return options;
}

}  // namespace baton
