#pragma once

#include <string>

namespace baton::cli {

// A failure that flock(1) has too, in its words and with its exit code, which is one of <sysexits.h>.
struct FlockFailure {
  int exit_code = 0;
  std::string message;  // Empty if there is nothing more to say.
  bool points_to_help = false;
};

}  // namespace baton::cli
