#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <variant>

#include "broker/arbiter/arbiter.h"
#include "broker/base/access.h"
#include "broker/base/limits.h"
#include "broker/config/log_settings.h"
#include "common/net/keys.h"

namespace baton::broker {

using AllowedKeys = std::map<PublicKey, Access>;

struct Settings {
  bool witness = false;
  std::filesystem::path config;  // Empty if there is none.
  Address listen;
  std::filesystem::path data;
  bool insecure = false;
  std::optional<KeyPair> key;  // Its own. With one, every link uses CURVE.
  AllowedKeys keys;
  std::vector<Address> peers;
  ArbiterSettings arbiter;
  bool sync = true;
  std::optional<Address> http;  // Empty if it is off.
  bool http_given = false;      // Otherwise `http` is the default.
  std::string http_password;
  std::vector<std::string> http_hosts;  // In lower case.
  Limits limits;
  LogSettings log;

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
