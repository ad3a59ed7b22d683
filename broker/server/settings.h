#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <variant>

#include "broker/arbiter/arbiter.h"
#include "broker/primary/access.h"
#include "broker/primary/context.h"
#include "common/keys.h"

namespace baton::broker {

using AllowedKeys = std::map<PublicKey, Access>;

struct Settings {
  bool witness = false;
  Address listen;
  std::filesystem::path data;
  bool insecure = false;
  std::optional<KeyPair> key;  // Its own. With one, every link uses CURVE.
  AllowedKeys keys;
  std::vector<Address> peers;
  ArbiterSettings arbiter;
  bool sync = true;
  Limits limits;
  Severity log_level = Severity::info;
};

// Reads the command line and the environment. After help or a mistake, gives the exit code instead.
std::variant<Settings, int> read_settings(int argc, char** argv);

}  // namespace baton::broker
