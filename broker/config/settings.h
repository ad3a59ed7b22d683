#pragma once

#include <baton/options.h>

#include <filesystem>
#include <map>
#include <optional>
#include <variant>

#include "broker/arbiter/arbiter.h"
#include "broker/base/access.h"
#include "broker/base/limits.h"
#include "broker/config/log_settings.h"
#include "broker/history/history_settings.h"
#include "common/net/keys.h"

namespace baton::broker {

using AllowedKeys = std::map<PublicKey, Access>;

// What batond runs as.
enum class Program : std::uint8_t { broker, witness, relay, gateway };

struct RelaySettings {
  std::vector<Address> brokers;
  std::optional<KeyPair> key;  // For the brokers. Its own clients need none.
  std::vector<PublicKey> broker_keys;
  bool allows_admin = false;
  std::size_t most_clients = 16'384;
};

inline constexpr std::uint16_t gateway_port = 7415;

struct GatewaySettings {
  ClientOptions client;
  std::string certificate;  // Both are the files' PEM.
  std::string private_key;
  std::size_t most_waits = 20'000;
  std::size_t most_watches = 2'000;
};

inline constexpr const char* relay_exposure =
    "beyond loopback anyone could take locks as this relay, which asks its clients for no key: run one on "
    "each "
    "host, or on a network that you trust add --insecure";

struct Settings {
  Program program = Program::broker;
  std::filesystem::path config;  // Empty if there is none.
  Address listen;
  std::filesystem::path data;
  bool insecure = false;
  std::optional<KeyPair> key;  // Its own. With one, every link uses CURVE.
  AllowedKeys keys;            // A gateway has the digests of its tokens here.
  std::vector<Address> peers;
  ArbiterSettings arbiter;
  bool sync = true;
  std::optional<Address> http;  // Empty if it is off.
  bool http_given = false;      // Otherwise `http` is the default.
  std::string http_password;
  std::vector<std::string> http_hosts;  // In lower case.
  RelaySettings relay;
  GatewaySettings gateway;
  Limits limits;
  LogSettings log;
  HistorySettings history;

  // By setting, so that a reload can tell what has changed and what the file does not decide.
  std::map<std::string, std::string> in_file;
  std::map<std::string, std::string> overridden_by;
};

// Reads the command line, the environment and the config file. After help, a check or a mistake, gives
// the exit code instead.
std::variant<Settings, int> read_settings(int argc, char** argv);

// What the config file has now.
struct Reread {
  AllowedKeys keys;
  Severity log_level = Severity::info;
  std::vector<std::string> ignored;  // For each change that takes no effect, why not.
};

// Throws std::invalid_argument.
Reread reread_config(const Settings& settings);

}  // namespace baton::broker
