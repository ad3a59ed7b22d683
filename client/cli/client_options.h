#pragma once

#include <CLI/CLI.hpp>

#include "client/cli/client_flags.h"

namespace baton::cli {

// Declares the options that say how to reach the brokers. Parsing adds those that were given to `flags`.
void add_client_options(CLI::App& app, std::vector<ClientFlag>& flags);

}  // namespace baton::cli
