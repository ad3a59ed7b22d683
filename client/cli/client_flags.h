// The options that say how to reach the brokers. The library reads the BATON_* variables, and flags
// override them.
#pragma once

#include <baton/options.h>

#include <functional>
#include <string>
#include <vector>

namespace baton::cli {

struct ClientFlag {
  const char* variable = nullptr;  // The variable that this flag overrides, if there is one.
  std::function<void(ClientOptions&)> apply;
};

// Throws std::invalid_argument for a variable that cannot be read, unless a flag overrides it.
ClientOptions options_from(const std::vector<ClientFlag>& flags);

}  // namespace baton::cli
