// Declares the subcommands that look at or act on other clients' locks, and the brokers themselves.
#pragma once

#include <CLI/CLI.hpp>

#include "client/cli/arguments.h"

namespace baton::cli {

using AddSubcommand = std::function<CLI::App&(const char* name, int (*action)(const Arguments&),
                                              const char* description, const char* details)>;

void add_operator_commands(const AddSubcommand& add_subcommand, Arguments& arguments);

}  // namespace baton::cli
