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

A failover pair and its witness. A member also uses the two ports after its own:
  batond witness --listen 127.0.0.1:7400 --data w
  batond --listen 127.0.0.1:7411 --data a --peer 127.0.0.1:7421 --arbiter witness://127.0.0.1:7400
  batond --listen 127.0.0.1:7421 --data b --peer 127.0.0.1:7411 --arbiter witness://127.0.0.1:7400

A duration is 250ms, 5s, 2m, 1h, or seconds such as 1.5. On SIGTERM a primary hands over to its standby.
Holders keep their locks if some broker is primary again within their leases.)";

std::filesystem::path default_data_folder(const char* leaf) {
  const auto variable = [](const char* name) {
    const char* value = secure_getenv(name);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  if (const auto state = variable("XDG_STATE_HOME"); !state.empty()) return state / leaf;
  if (const auto home = variable("HOME"); !home.empty()) return home / ".local/state" / leaf;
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

bool parse_replication(const std::string& text) {
  const std::string word = lower_case(trim(text));
  if (word == "sync" || word == "async") return word == "sync";
  throw std::invalid_argument(quoted(text) + " is not a mode: choose sync or async");
}

std::vector<Address> parse_peers(const std::string& text) {
  constexpr std::size_t most_peers = 8;
  std::vector<Address> peers;
  for (const std::string& item : split_list(text)) {
    const Address peer = Address::parse(item);
    if (std::find(peers.begin(), peers.end(), peer) == peers.end()) peers.push_back(peer);
  }
  if (peers.empty() || peers.size() > most_peers)
    throw std::invalid_argument(fmt::format("name 1 to {} brokers", most_peers));
  return peers;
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

void add_group_options(CLI::App& app, Settings& settings) {
  ArbiterSettings& arbiter = settings.arbiter;
  const auto as_is = [](const std::string& text) { return text; };
  add_option(app, "--peer", "ADDR[,ADDR]", "The --listen addresses of the group's other members",
             settings.peers, parse_peers);
  add_option(app, "--arbiter", "ARBITER",
             "Who settles which member is primary:" + std::string(arbiter_choices), arbiter,
             [&arbiter](const std::string& text) { return arbiter.parse(text), arbiter; });
  add_option(app, "--replication", "MODE",
             "sync (default): a grant waits for the standby\nasync: it does not, and a failover waits for "
             "the clients",
             settings.sync, parse_replication);
  add_option(app, "--etcd-ca", "FILE", "Use TLS, and trust this authority for etcd", arbiter.ca, as_is);
  add_option(app, "--etcd-cert", "FILE", "Use TLS, and show etcd this client certificate",
             arbiter.certificate, as_is);
  add_option(app, "--etcd-key", "FILE", "The certificate's private key", arbiter.key, as_is);
}

void require(bool condition, const std::string& otherwise) {
  if (!condition) throw std::invalid_argument(otherwise);
}

void check_addresses_are_apart(const Settings& settings) {
  const Address& own = settings.listen;
  for (const Address& peer : settings.peers) {
    require(std::max(peer.port, own.port) <= 65533,
            "a member also uses the next two ports: choose one below 65534");
    require(own.is_ipc() || peer.host != own.host || std::abs(peer.port - own.port) > 2,
            fmt::format("{} and {} are too close, since a member also uses the next two ports: choose ports "
                        "further apart",
                        escaped(own.text()), escaped(peer.text())));
  }
  for (const Address& arbiter : settings.arbiter.endpoints) {
    require(arbiter != own && std::count(settings.peers.begin(), settings.peers.end(), arbiter) == 0,
            fmt::format("--arbiter: {} is a member's address: name that of batond witness, or of etcd",
                        escaped(arbiter.text())));
  }
}

void check_group_options(const CLI::App& app, Settings& settings) {
  ArbiterSettings& arbiter = settings.arbiter;
  const bool in_group = app.count("--peer") != 0;
  require(!in_group || app.count("--arbiter") != 0,
          "two machines cannot tell a crash from a partition, so --peer needs an --arbiter:" +
              std::string(arbiter_choices));
  require(in_group || app.count("--arbiter") == 0,
          "--arbiter needs --peer, which names the group's other members");
  std::erase(settings.peers, settings.listen);
  require(!in_group || !settings.peers.empty(), "--peer names only this broker: name the others");
  require(arbiter.kind != peer::Arbitration::none || settings.peers.size() <= 1,
          "--arbiter none is for exactly two brokers: name one peer, or use a witness or etcd");
  check_addresses_are_apart(settings);
  const bool has_files = !arbiter.ca.empty() || !arbiter.certificate.empty() || !arbiter.key.empty();
  require(!has_files || arbiter.kind == peer::Arbitration::etcd,
          "the --etcd options need --arbiter etcd://...");
  require(arbiter.certificate.empty() == arbiter.key.empty(),
          "give both --etcd-cert and --etcd-key, or neither");
  arbiter.tls = arbiter.tls || has_files;
}

}  // namespace

std::variant<Settings, int> read_settings(int argc, char** argv) {
  Settings settings{.listen = Address::parse("127.0.0.1")};
  settings.witness = argc > 1 && lower_case(trim(argv[1])) == "witness";
  CLI::App app(settings.witness
                   ? "Baton's witness: settles which broker of a group is primary."
                   : "Baton's broker: keeps named locks and their queues. See also: batond witness --help",
               settings.witness ? "batond witness" : "batond");
  app.option_defaults()->ignore_case();
  const char* folder = settings.witness ? "baton-witness" : "baton";
  app.footer(examples);
  app.set_version_flag("--version", "batond " BATON_VERSION);
  add_option(
      app, "--listen", "ADDR",
      fmt::format("Where {} connect (default 127.0.0.1:7411)", settings.witness ? "brokers" : "clients"),
      settings.listen, [](const std::string& text) { return Address::parse(text); });
  add_option(app, "--data", "DIR", fmt::format("Its own folder (default $XDG_STATE_HOME/{})", folder),
             settings.data, [](const std::string& text) { return text; });
  if (!settings.witness) {
    add_group_options(app, settings);
    add_option(app, "--max-session-timeout", "D",
               "The longest session timeout a client may ask for (default 60s)",
               settings.limits.session_timeout, parse_cap);
  }
  add_option(app, "--log-level", "LEVEL", "debug, info (default) or warning", settings.log_level,
             parse_severity);
  app.add_flag("--insecure", settings.insecure, "Listen beyond loopback, trusting everyone who can connect")
      ->envname("BATON_INSECURE");
  try {
    settings.witness ? app.parse(argc - 1, argv + 1) : app.parse(argc, argv);
    if (!settings.witness) check_group_options(app, settings);
    if (settings.data.empty()) settings.data = default_data_folder(folder);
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
