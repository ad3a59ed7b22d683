#pragma once

#include "client/cli/client_flags.h"
#include "client/cli/operator_options.h"

namespace baton::cli {

// Declares the subcommands that take locks or define them, and returns `run`.
CLI::App& add_lock_commands(const AddSubcommand& add_subcommand, Arguments& arguments,
                            std::vector<ClientFlag>& flags, bool& nonblock);

}  // namespace baton::cli
