// What the user asked for, as plain data.
#pragma once

#include <baton/options.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/exit_code.h"

namespace baton::cli {

struct Arguments {
  int (*action)(const Arguments&) = nullptr;  // One of commands.h.

  ClientOptions client;
  bool names_brokers = false;  // By a flag or a variable, and not by default.
  bool json = false;

  std::vector<std::string> names;  // Of `run`, or the one of `acquire`.
  std::string name;                // Of the other subcommands. For `list`, the prefix.
  std::string handle;
  std::uint64_t token = 0;

  AcquireOptions acquire;
  int conflict_exit_code = exit_code::busy;

  std::vector<std::string> command;
  bool command_is_text = false;  // It came with -c.
  bool leave_running = false;
  bool force = false;

  std::vector<std::string> flock_words;  // All that follows `flock`, which has a grammar of its own.
};

// Empty once it has printed the help or the version. Throws std::invalid_argument.
std::optional<Arguments> parse_arguments(std::vector<std::string> words);

}  // namespace baton::cli
