#include "client/cli/operator_options.h"

#include <limits>

#include "client/cli/commands.h"
#include "client/cli/help.h"
#include "client/cli/option_kinds.h"

namespace baton::cli {
namespace {

void add_looking_commands(const AddSubcommand& add_subcommand, Arguments& arguments) {
  CLI::App& checking =
      add_subcommand("check", check, "Exit 0 if a token holds a lock now, else 1", help::check);
  add_text(checking, "NAME", "", arguments.name, "The lock");
  add_value(checking, "TOKEN", "", "The token of a grant", [&arguments](auto& text) {
    arguments.token = parse_number(text, 0, std::numeric_limits<std::uint64_t>::max());
  });

  CLI::App& listing = add_subcommand("list", list, "Show who holds and who waits", help::list);
  add_text(listing, "PREFIX", "", arguments.name, "Only names that start with this");

  CLI::App& watching = add_subcommand("watch", watch, "Print a line for each change of holder", help::watch);
  add_text(watching, "NAME", "", arguments.name, "The lock");

  add_subcommand("status", status, "Show each broker's role, epoch and load", help::status);

  HistoryOptions& options = arguments.history;
  CLI::App& recalling =
      add_subcommand("history", history, "Show who held what, and what operators did", help::history);
  add_text(recalling, "PREFIX", "", arguments.name, "Only names that start with this");
  add_duration(recalling, "--since", options.since, "From this long ago (all that is kept)");
  add_duration(recalling, "--until", options.until, "Up to this long ago (now)");
  add_value(recalling, "--last", "N", "Only the last N entries (100000)",
            [&options](auto& text) { options.last = parse_number(text, 1, 10'000'000); });
  add_flag(recalling, "--exact", options.exact, "Only the name PREFIX itself");
}

void add_acting_commands(const AddSubcommand& add_subcommand, Arguments& arguments) {
  RevokeOptions& options = arguments.revoke;
  CLI::App& revoking = add_subcommand("revoke", revoke, "End one hold or wait", help::revoke);
  add_text(revoking, "NAME", "", arguments.name, "The lock");
  add_value(revoking, "--token", "T", "Only the hold with this token", [&options](auto& text) {
    options.token = parse_number(text, 1, std::numeric_limits<std::uint64_t>::max());
  });
  add_value(revoking, "--holder", "LABEL", "Only the holds with this label",
            [&options](auto& text) { options.holder = text; });
  add_value(revoking, "--waiter", "LABEL", "The waits with this label, and no hold",
            [&options](auto& text) { options.waiter = text; });
  add_duration(revoking, "--grace", options.grace, "Give the holder this long to stop");
  add_flag(revoking, "--force", options.force,
           "Free a detached or minimum hold now.\nIts work may then overlap the next holder's");

  add_text(add_subcommand("evict", evict, "Make a lock's holder give up all its locks", help::evict), "NAME",
           "", arguments.name, "The lock");

  CLI::App& pausing =
      add_subcommand("pause", pause, "Grant nothing under a prefix; or list the pauses", help::pause);
  add_value(pausing, "PREFIX", "", "The names that start with this, or '' for all",
            [&arguments](auto& text) { arguments.prefix = text; });
  add_text(pausing, "--reason", "TEXT", arguments.reason, "Show this to those who wait");
  add_flag(pausing, "--wait", arguments.waits, "Return once nothing under it is held");
  add_duration(pausing, "-w,--timeout", arguments.acquire.timeout, "Wait at most this long (for ever)");

  add_text(add_subcommand("resume", resume, "End a pause", help::resume), "PREFIX", "", arguments.name,
           "Exactly as it was paused");
}

void add_broker_commands(const AddSubcommand& add_subcommand, Arguments& arguments) {
  add_subcommand("switchover", switchover, "Make the standby primary, as before an upgrade",
                 help::switchover);
  add_flag(
      add_subcommand("promote", promote, "Force a primary on a group that cannot get one", help::promote),
      "--force", arguments.force, "Accept the risk");

  CLI::App& changing =
      add_subcommand("reconfigure", reconfigure, "Change a running group's arbiter, or go back to one broker",
                     help::reconfigure);
  add_value(changing, "--arbiter", "ARBITER", "The new arbiter, as batond's --arbiter names it",
            [&arguments](auto& text) { arguments.arbiter = trim(text); });
  add_flag(changing, "--alone", arguments.alone, "Leave the primary as a lone broker");
}

}  // namespace

void add_operator_commands(const AddSubcommand& add_subcommand, Arguments& arguments) {
  add_looking_commands(add_subcommand, arguments);
  add_acting_commands(add_subcommand, arguments);
  add_broker_commands(add_subcommand, arguments);
}

}  // namespace baton::cli
