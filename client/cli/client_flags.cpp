#include "client/cli/client_flags.h"

#include <baton/error.h>

#include <cstdlib>
#include <map>
#include <stdexcept>

namespace baton::cli {

ClientOptions options_from(const std::vector<ClientFlag>& flags) {
  // A variable that a flag overrides is hidden from the library, so that a bad value in it is no error. It is
  // then put back, for the command to inherit.
  std::map<std::string, std::string> hidden;
  for (const ClientFlag& flag : flags) {
    if (const char* value = flag.variable != nullptr ? std::getenv(flag.variable) : nullptr) {
      hidden[flag.variable] = value;
      unsetenv(flag.variable);
    }
  }
  ClientOptions options;
  try {
    options = ClientOptions::from_env();
  } catch (const Error& error) {
    throw std::invalid_argument(error.what());
  }
  for (const auto& [variable, value] : hidden) setenv(variable.c_str(), value.c_str(), 1);
  for (const ClientFlag& flag : flags) flag.apply(options);
  return options;
}

}  // namespace baton::cli
