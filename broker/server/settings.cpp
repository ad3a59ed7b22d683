#include "broker/server/settings.h"

#include <fmt/core.h>
#include <sysexits.h>

#include <CLI/CLI.hpp>

#include "common/limits.h"
#include "common/text.h"

namespace baton::broker {
namespace {

constexpr const char* examples = R"(Examples:
  batond                                      one broker on 127.0.0.1:7411
  batond --listen 10.0.0.1:7411 --insecure --data /var/lib/baton
  batond --listen ipc:///run/baton.sock --max-session-timeout 5m

A duration is 250ms, 5s, 2m, 1h, or seconds such as 1.5. SIGTERM stops the broker; holders keep their
locks if it is back within their leases.)";

std::filesystem::path default_data_folder() {
  const auto variable = [](const char* name) {
    const char* value = secure_getenv(name);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  if (const auto state = variable("XDG_STATE_HOME"); !state.empty()) return state / "baton";
  if (const auto home = variable("HOME"); !home.empty()) return home / ".local/state/baton";
  throw std::invalid_argument("neither XDG_STATE_HOME nor HOME is set: name a folder with --data");
}

Severity parse_severity(const std::string& text) {
  const std::string word = lower_case(trim(text));
  if (word == "debug") return Severity::debug;
  if (word == "info") return Severity::info;
  if (word == "warning" || word == "warn") return Severity::warning;
  throw std::invalid_argument(quoted(text) + " is not a level: choose debug, info or warning");
}

Duration parse_cap(const std::string& text) {
  const Duration cap = parse_duration(text);
  if (cap >= limits::shortest_session_timeout && cap <= std::chrono::hours(24)) return cap;
  throw std::invalid_argument(
      fmt::format("it must be from {} to 24h", format_duration(limits::shortest_session_timeout)));
}

// Adds an option that `parse` reads into `target`. --some-name can also be set as BATON_SOME_NAME.
template <class Value, class Parser>
void add_option(CLI::App& app, const std::string& name, const std::string& type, const std::string& help,
                Value& target, Parser parse) {
  std::string variable = "BATON_";
  for (const char letter : name.substr(2))
    variable += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  const auto read = [name, parse, &target](const std::string& text) {
    try {
      target = parse(text);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(name + ": " + error.what());
    }
  };
  app.add_option_function<std::string>(name, read, help)->type_name(type)->envname(variable);
}

}  // namespace

std::variant<Settings, int> read_settings(int argc, char** argv) {
  Settings settings{.listen = Address::parse("127.0.0.1")};
  CLI::App app("Baton's broker: keeps named locks and their queues.", "batond");
  app.footer(examples);
  app.set_version_flag("--version", "batond " BATON_VERSION);
  add_option(app, "--listen", "ADDR", "Where clients connect (default 127.0.0.1:7411)", settings.listen,
             Address::parse);
  add_option(app, "--data", "DIR", "The broker's own folder (default $XDG_STATE_HOME/baton)", settings.data,
             [](const std::string& text) { return text; });
  add_option(app, "--max-session-timeout", "D",
             "The longest session timeout a client may ask for (default 60s)",
             settings.limits.session_timeout, parse_cap);
  add_option(app, "--log-level", "LEVEL", "debug, info (default) or warning", settings.log_level,
             parse_severity);
  app.add_flag("--insecure", settings.insecure, "Listen beyond loopback, trusting everyone who can connect")
      ->envname("BATON_INSECURE");
  try {
    app.parse(argc, argv);
    if (settings.data.empty()) settings.data = default_data_folder();
    return settings;
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "batond: {}. See batond --help\n", escaped(error.what()));
  } catch (const std::invalid_argument& error) {
    fmt::print(stderr, "batond: {}\n", error.what());
  }
  return EX_USAGE;
}

}  // namespace baton::broker
