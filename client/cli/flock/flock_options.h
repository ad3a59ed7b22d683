// The command line of util-linux's flock(1).
#pragma once

#include <baton/options.h>

#include <optional>
#include <string>
#include <vector>

namespace baton::cli {

struct FlockOptions {
  std::string file;
  std::vector<std::string> command;

  std::optional<Mode> mode = Mode::exclusive;  // With -u, the command runs under no lock.
  std::optional<TimeSpan> timeout;
  int conflict_exit_code = 1;
  bool close = false;  // With -o, the command does not inherit the file's descriptor.
  bool verbose = false;
};

// Takes the words after "flock". Returns nothing if it has printed the help or the version. Throws
// FlockFailure.
std::optional<FlockOptions> parse_flock_options(std::vector<std::string> words);

}  // namespace baton::cli
