// `baton flock` takes the broker's lock, and then locks the file on this host as flock(1) does.
#include <fmt/core.h>
#include <sysexits.h>

#include <cstdio>

#include "client/cli/c_strings.h"
#include "client/cli/commands.h"
#include "client/cli/flock/failure.h"
#include "client/cli/flock/flock_options.h"
#include "client/cli/flock/lock_file.h"
#include "client/cli/flock/worker_process.h"
#include "client/cli/output.h"
#include "client/cli/run/supervisor.h"
#include "client/cli/waiting.h"
#include "common/base/text.h"

namespace baton::cli {
namespace {

// As in flock(1), an output that fails does not keep the command from running.
void print_as_flock(std::FILE* stream, const std::string& line) {
  std::fputs(("flock: " + line + '\n').c_str(), stream);
  std::fflush(stream);
}

void announce_command(const FlockOptions& options, Time start) {
  if (!options.verbose) return;
  const std::chrono::duration<double> waited = BootClock::now() - start;
  print_as_flock(stdout, fmt::format("getting lock took {:.6f} seconds", waited.count()));
  print_as_flock(stdout, "executing " + printable(options.command.front()));
}

FlockFailure cannot_execute(const FlockOptions& options, int error) {
  return {error == ENOMEM ? EX_OSERR : EX_UNAVAILABLE,
          fmt::format("failed to execute {}: {}", printable(options.command.front()), errno_text(error))};
}

[[noreturn]] void execute_unlocked(const FlockOptions& options) {
  announce_command(options, BootClock::now());
  const std::vector<char*> argv = c_strings(options.command);
  execvp(argv.front(), argv.data());
  throw cannot_execute(options, errno);
}

// The broker's lock comes first, so that this host's file is not locked all through a wait for another host.
// Throws ErrorCode::busy or ErrorCode::timeout if either is busy.
Lock take_both_locks(Client& client, const std::string& name, LockFile& file, AcquireOptions options) {
  const Time deadline = options.timeout ? BootClock::now() + options.timeout->get() : never;
  while (true) {
    Lock lock = client.acquire(name, options);
    std::stop_source give_up;
    const std::stop_callback on_signal(options.cancel, [&give_up] { give_up.request_stop(); });
    const std::stop_callback on_loss(lock.lost(), [&give_up] { give_up.request_stop(); });
    if (file.lock(options.mode, deadline, give_up.get_token())) return lock;
    if (lock.held()) throw Error(ErrorCode::busy, "the file is locked on this host");
    // The broker's lock was lost meanwhile. Nothing has run yet, so the wait can start again.
    if (options.timeout) options.timeout = deadline - BootClock::now();
  }
}

int run_under_both_locks(const Arguments& arguments, const FlockOptions& options, LockFile& file,
                         const WorkerProcess& worker) {
  const Time start = BootClock::now();
  std::vector<int> callers_descriptors = inheritable_descriptors();
  std::erase(callers_descriptors, file.fd());

  Waiter waiter(arguments);
  std::vector<Lock> locks;
  try {
    waiter.wait([&](const AcquireOptions& acquire) {
      locks.push_back(take_both_locks(waiter.client(), arguments.names.front(), file, acquire));
    });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::busy && error.code() != ErrorCode::timeout) throw;
    const bool waited = options.timeout && options.timeout->get() > Duration::zero();
    if (options.verbose)
      print_as_flock(stderr, waited ? "timeout while waiting to get lock" : "failed to get lock");
    return options.conflict_exit_code;
  }
  announce_command(options, start);

  Inheritance inheritance{
      .descriptors = callers_descriptors,
      .is_still_held = [&file] { return file.is_locked_after_closing(); },
      .on_inherited = [&](int exit_code) { worker.detach(exit_code, callers_descriptors); }};
  inheritance.descriptors.push_back(file.fd());
  try {
    return supervise(arguments, std::move(locks), options.close ? nullptr : &inheritance);
  } catch (const NotStarted& failure) {
    throw cannot_execute(options, failure.error);
  }
}

int flock_with(Arguments arguments, const FlockOptions& options) {
  if (options.mode && !arguments.brokers_were_given) {
    tell(
        "BATON_BROKER is not set, so this excludes only those who use this host's own broker. For cron, set "
        "it in /etc/environment or in the crontab");
  }
  LockFile file(options.file, /*inherited=*/!options.close);
  if (!options.mode) execute_unlocked(options);
  check_can_supervise();

  arguments.names = {file.lock_name()};
  arguments.command = options.command;
  arguments.acquire.mode = *options.mode;
  arguments.acquire.timeout = options.timeout;
  arguments.leave_running = true;

  WorkerProcess worker;
  if (worker.is_this_process()) return run_under_both_locks(arguments, options, file, worker);
  file.close();
  return worker.wait();
}

}  // namespace

int run_flock(const Arguments& arguments) {
  try {
    const std::optional<FlockOptions> options = parse_flock_options(arguments.own_words);
    return options ? flock_with(arguments, *options) : exit_code::ok;
  } catch (const FlockFailure& failure) {
    if (!failure.message.empty()) print_as_flock(stderr, failure.message);
    if (failure.points_to_help) std::fputs("Try 'baton flock --help' for more information.\n", stderr);
    return failure.exit_code;
  }
}

}  // namespace baton::cli
