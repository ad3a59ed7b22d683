#include <baton/error.h>
#include <fcntl.h>
#include <unistd.h>

#include <stdexcept>

#include "client/cli/arguments.h"
#include "client/cli/output.h"
#include "client/cli/pipe.h"
#include "client/cli/signals.h"
#include "common/base/flag_names.h"

namespace baton::cli {
namespace {

// If stdin, stdout or stderr is closed, a socket could take its number and receive what baton prints. The
// placeholders opened here refuse writes and close on exec, so they still behave as if they were closed.
void reserve_standard_descriptors() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0) checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "cannot open /dev/null");
  }
}

int exit_code_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return exit_code::usage;
    case ErrorCode::busy:
    case ErrorCode::timeout:
    case ErrorCode::cancelled:
    case ErrorCode::deadlock:
    case ErrorCode::superseded:
    case ErrorCode::revoked:
      return exit_code::busy;
    case ErrorCode::already_done:
      return exit_code::ok;
    case ErrorCode::lost:
      return exit_code::lost;
    case ErrorCode::not_permitted:
      return exit_code::not_permitted;
    case ErrorCode::storage:
      return exit_code::storage;
    case ErrorCode::protocol:
      return exit_code::protocol;
    case ErrorCode::unavailable:
    case ErrorCode::no_majority:
    case ErrorCode::limit_exceeded:
    case ErrorCode::closed:
      break;
  }
  return exit_code::unavailable;
}

int perform(const Arguments& arguments) {
  try {
    return arguments.action(arguments);
  } catch (const Error& error) {
    const int code = exit_code_for(error.code());
    const int chosen = code == exit_code::busy ? arguments.conflict_exit_code : code;
    // A job that is done is no failure, nor is a busy lock with -E 0, and cron would mail the message.
    const bool is_watched = error.code() == ErrorCode::already_done && isatty(STDERR_FILENO) != 0;
    if (chosen != exit_code::ok || is_watched) tell(with_flag_names(error.what()));
    return chosen;
  }
}

}  // namespace
}  // namespace baton::cli

int main(int argc, char** argv) {
  using namespace baton::cli;
  try {
    reserve_standard_descriptors();
    const std::optional<Arguments> arguments = parse_arguments({argv + 1, argv + argc});
    return arguments ? perform(*arguments) : exit_code::ok;
  } catch (const Interrupted& interrupted) {
    die_by(interrupted.signal);
  } catch (const std::invalid_argument& error) {
    tell(error.what());
    return exit_code::usage;
  } catch (const std::exception& error) {
    tell(error.what());
    return exit_code::system;
  }
}
