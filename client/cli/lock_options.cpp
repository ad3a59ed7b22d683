#include "client/cli/lock_options.h"

#include "client/cli/commands.h"
#include "client/cli/help.h"
#include "client/cli/job_options.h"
#include "client/cli/option_kinds.h"

namespace baton::cli {
namespace {

void add_wait_options(CLI::App& app, Arguments& arguments, bool& nonblock) {
  add_value(app, "NAME", "", "The lock", [&arguments](auto& text) { arguments.names = {text}; });
  add_flag(app, "-n,--nonblock", nonblock, "Try once");
  add_duration(app, "-w,--timeout", arguments.acquire.timeout, "Wait at most this long (for ever)");
  // The letter's case matters here, because users of flock(1) write -e for an exclusive lock.
  add_value(app, "-E,--conflict-exit-code", "N", "Exit with N, not 75, if the lock is busy",
            [&arguments](auto& text) {
              arguments.conflict_exit_code = static_cast<int>(parse_number(text, 0, 255));
            })
      ->ignore_case(false);
}

void add_lock_options(CLI::App& app, Arguments& arguments, bool& nonblock) {
  AcquireOptions& options = arguments.acquire;
  add_wait_options(app, arguments, nonblock);
  add_duration(app, "--poll", options.poll, "Retry at this interval, without queueing");
  // As with flock, the last of -s and -x counts.
  const auto set_mode = [&options](Mode mode) { return [&options, mode] { options.mode = mode; }; };
  app.add_flag_callback("-s,--shared", set_mode(Mode::shared), "Admit other shared holders")
      ->trigger_on_parse();
  app.add_flag_callback("-x,--exclusive", set_mode(Mode::exclusive), "Admit no other holder (the default)")
      ->trigger_on_parse();
  add_text(app, "--value", "TEXT", options.value, "Show this to watchers: a leader's address, say");
  add_duration(app, "--min-hold", options.min_hold, "Keep the lock taken at least this long");
  add_job_options(app, options);
}

CLI::App& add_run(const AddSubcommand& add_subcommand, Arguments& arguments, std::vector<ClientFlag>& flags,
                  bool& nonblock) {
  CLI::App& running = add_subcommand("run", run, "Hold locks while a command runs", help::run);
  add_lock_options(running, arguments, nonblock);
  add_run_options(running, arguments);
  add_duration(running, "--ttl", arguments.acquire.ttl, "Stop the command and lose the lock after this long");
  running.add_flag_callback(
      "--release-on-disconnect",
      [&flags] { flags.push_back({.apply = [](auto& client) { client.release_on_disconnect = true; }}); },
      "Free the lock as soon as the connection closes.\nA broken connection can then give two holders");
  add_flag(running, "--leave-running", arguments.leave_running, "Spare processes that outlive the command");
  add_value(running, "-c,--command", "TEXT", "Run TEXT with /bin/sh", [&arguments](auto& text) {
    arguments.command = {"/bin/sh", "-c", text};
    arguments.command_is_text = true;
  });
  return running;
}

void add_flock(const AddSubcommand& add_subcommand) {
  add_subcommand("flock", run_flock, "Like run, with the command line of flock(1)", "")
      .formatter_fn([](const CLI::App*, const std::string&, CLI::AppFormatMode) { return help::flock(); });
}

void add_detached_commands(const AddSubcommand& add_subcommand, Arguments& arguments, bool& nonblock) {
  CLI::App& acquiring =
      add_subcommand("acquire", acquire, "Take a lock that outlives baton; print its handle", help::acquire);
  add_lock_options(acquiring, arguments, nonblock);
  add_duration(acquiring, "--ttl", arguments.acquire.ttl, "Lose the lock after this long (30s)");

  CLI::App& renewing = add_subcommand("renew", renew, "Restart the TTL of a handle's hold", help::renew);
  add_duration(renewing, "--ttl", arguments.acquire.ttl, "The new TTL (the last one)");

  CLI::App& releasing = add_subcommand("release", release, "End a handle's hold", help::release);
  for (CLI::App* app : {&renewing, &releasing}) {
    add_value(*app, "HANDLE", "", "What 'baton acquire' printed",
              [&arguments](auto& text) { arguments.handle = trim(text); });
  }
}

void add_job_commands(const AddSubcommand& add_subcommand, Arguments& arguments, bool& nonblock) {
  CLI::App& defining =
      add_subcommand("define", define, "Give a name a pool, a rate or a bound; or list them", help::define);
  add_text(defining, "NAME", "", arguments.name, "The lock, or with no option, a prefix to list");
  add_definition_options(defining, arguments.definition);

  add_text(add_subcommand("undefine", undefine, "Remove a name's definition", help::undefine), "NAME", "",
           arguments.name, "The lock");

  CLI::App& throttling = add_subcommand("throttle", throttle, "Wait for a turn under a rate", help::throttle);
  add_wait_options(throttling, arguments, nonblock);
  add_rate_option(throttling, "RATE", arguments.acquire.rate, "N/D, as in 10/1s (the name's definition)");
  add_priority_option(throttling, arguments.acquire);
}

}  // namespace

CLI::App& add_lock_commands(const AddSubcommand& add_subcommand, Arguments& arguments,
                            std::vector<ClientFlag>& flags, bool& nonblock) {
  CLI::App& running = add_run(add_subcommand, arguments, flags, nonblock);
  add_flock(add_subcommand);
  add_detached_commands(add_subcommand, arguments, nonblock);
  add_job_commands(add_subcommand, arguments, nonblock);
  return running;
}

}  // namespace baton::cli
