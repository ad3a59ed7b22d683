// The parsed command line.
#pragma once

#include <baton/options.h>
#include <baton/oversight.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/exit_code.h"

namespace baton::cli {

struct Arguments {
  int (*action)(const Arguments&) = nullptr;  // The subcommand, from commands.h.

  ClientOptions client;
  bool brokers_were_given = false;  // False if `client` has only the default broker.
  bool json = false;

  std::vector<std::string> names;  // The locks that `run`, `flock`, `acquire` or `throttle` waits for.
  std::string name;                // Any other subcommand's lock, prefix or file stem.
  std::string handle;
  std::uint64_t token = 0;

  AcquireOptions acquire;
  bool adopts = false;  // `run` takes over the hold of `handle`.
  Definition definition;
  int conflict_exit_code = exit_code::busy;

  std::vector<std::string> command;
  bool command_is_text = false;  // True if the command was given with -c.
  bool leave_running = false;

  RevokeOptions revoke;
  HistoryOptions history;
  std::optional<std::string> prefix;  // Of `pause`, for which an empty one means every name.
  std::string reason;
  bool waits = false;
  bool force = false;
  std::optional<std::string> arbiter;
  bool alone = false;

  std::vector<std::string> own_words;  // Those of `flock` and the services, which parse them themselves.
};

// Returns nothing if it has printed the help or the version. Throws std::invalid_argument for bad usage.
std::optional<Arguments> parse_arguments(std::vector<std::string> words);

}  // namespace baton::cli
