#pragma once

#include <filesystem>
#include <variant>

#include "broker/primary/context.h"
#include "common/address.h"

namespace baton::broker {

struct Settings {
  Address listen;
  std::filesystem::path data;
  bool insecure = false;
  Limits limits;
  Severity log_level = Severity::info;
};

// Reads the command line and the environment. After help or a mistake, gives the exit code instead.
std::variant<Settings, int> read_settings(int argc, char** argv);

}  // namespace baton::broker
