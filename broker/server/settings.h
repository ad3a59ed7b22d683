#pragma once

#include <filesystem>
#include <variant>

#include "broker/arbiter/arbiter.h"
#include "broker/primary/context.h"

namespace baton::broker {

struct Settings {
  bool witness = false;
  Address listen;
  std::filesystem::path data;
  bool insecure = false;
  std::vector<Address> peers;
  ArbiterSettings arbiter;
  bool sync = true;
  Limits limits;
  Severity log_level = Severity::info;
};

// Reads the command line and the environment. After help or a mistake, gives the exit code instead.
std::variant<Settings, int> read_settings(int argc, char** argv);

}  // namespace baton::broker
