#pragma once

#include <string>

namespace baton::cli {

// A failure that flock(1) can have too. It carries flock's message and flock's exit code.
struct FlockFailure {
  int exit_code = 0;
  std::string message;  // Empty if there is nothing more to say.
  bool points_to_help = false;
};

}  // namespace baton::cli
