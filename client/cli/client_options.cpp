#include "client/cli/client_options.h"

#include <fmt/core.h>

#include "client/cli/option_kinds.h"

namespace baton::cli {
namespace {

template <class Field, class Read>
void add_client_option(CLI::App& app, std::vector<ClientFlag>& flags, const char* flag, const char* type,
                       const char* variable, const char* description, Field ClientOptions::*field,
                       Read read) {
  const std::string text = fmt::format("{}.\nOr set {}", description, variable);
  add_value(app, flag, type, text.c_str(), [&flags, variable, field, read](auto& given) {
    flags.push_back({variable, [field, value = read(given)](auto& client) { client.*field = value; }});
  });
}

}  // namespace

void add_client_options(CLI::App& app, std::vector<ClientFlag>& flags) {
  const auto as_given = [](const std::string& text) { return text; };
  add_client_option(app, flags, "--broker", "ADDR[,ADDR]", "BATON_BROKER",
                    "The broker, or all of a group (127.0.0.1:7411)", &ClientOptions::brokers, split_list);
  add_value(
      app, "--majority", "GROUP",
      "In place of --broker, once for each independent\nbroker or group. Most of them must grant a lock",
      [&flags](auto& text) {
        flags.push_back({.apply = [text](auto& client) { client.majority.push_back(text); }});
      })
      ->trigger_on_parse();
  add_client_option(app, flags, "--session-timeout", "D", "BATON_SESSION_TIMEOUT",
                    "How long a silent holder keeps its lock (5s)", &ClientOptions::session_timeout,
                    parse_duration);
  add_client_option(app, flags, "--connect-timeout", "D", "BATON_CONNECT_TIMEOUT",
                    "How long to wait for a broker's answer (5s)", &ClientOptions::connect_timeout,
                    parse_duration);
  add_client_option(app, flags, "--label", "TEXT", "BATON_LABEL",
                    "Your name in 'baton list' (user@host:pid program)", &ClientOptions::label, as_given);
  add_client_option(app, flags, "--key", "FILE", "BATON_KEY", "Your secret key, for brokers that have keys",
                    &ClientOptions::key, as_given);
  add_client_option(app, flags, "--broker-key", "KEY[,KEY]", "BATON_BROKER_KEY",
                    "Their public keys, as files or as text", &ClientOptions::broker_keys, split_list);
}

}  // namespace baton::cli
