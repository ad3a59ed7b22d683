// `baton run`: takes the locks, and runs a command under them.
#include <baton/client.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/run/supervisor.h"
#include "client/cli/waiting.h"
#include "client/src/job_arguments.h"
#include "common/base/text.h"

namespace baton::cli {
namespace {

void check_names(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (names.size() > 1 && name.find('\n') != std::string::npos) {
      throw std::invalid_argument(quoted(name) +
                                  " cannot be one of several names: BATON_LOCK has one line for each");
    }
  }
}

bool is_executable_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

bool is_program(const std::string& word) {
  if (word.find('/') != std::string::npos) return is_executable_file(word);
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (is_executable_file(std::filesystem::path(folder) / word)) return true;
  }
  return false;
}

// To flock(1), `job sh -c TEXT x` is a lock and a command. Here it is three locks and TEXT.
void warn_of_command_among_names(const Arguments& arguments) {
  if (!arguments.command_is_text || arguments.names.size() < 2 || !is_program(arguments.names[1])) return;
  tell(
      fmt::format("{} is taken as a lock's name, so this locks {}. Put the command after --, or use 'baton "
                  "flock', which reads its line as flock does",
                  quoted(arguments.names[1]), quoted_list(arguments.names)));
}

}  // namespace

int run(const Arguments& given) {
  Arguments arguments = given;
  arguments.acquire = detail::with_period_fixed(given.acquire);  // Connecting could take it into the next.
  check_can_supervise();
  check_names(arguments.names);
  warn_of_command_among_names(arguments);
  Waiter waiter(arguments);
  std::vector<Lock> locks;
  waiter.wait([&](const AcquireOptions& options) {
    if (arguments.adopts) return locks.push_back(waiter.client().adopt(arguments.handle));
    locks = waiter.client().acquire_all(arguments.names, options);
  });
  if (arguments.adopts) arguments.names = {locks.front().name()};

  try {
    return supervise(arguments, std::move(locks));
  } catch (const NotStarted& failure) {
    tell(fmt::format("cannot run {}: {}", quoted(arguments.command.front()), errno_text(failure.error)));
    return failure.error == ENOENT ? exit_code::not_found : exit_code::cannot_execute;
  }
}

}  // namespace baton::cli
