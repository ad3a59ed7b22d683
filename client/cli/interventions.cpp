// The subcommands by which an operator acts on other clients' locks.
#include <baton/client.h>
#include <fmt/core.h>

#include <algorithm>

#include "client/cli/commands.h"
#include "client/cli/job_words.h"
#include "client/cli/json.h"
#include "client/cli/output.h"
#include "common/base/text.h"
#include "common/base/time.h"

namespace baton::cli {
namespace {

using Fate = ClaimFate::Kind;

bool has_fate(const Intervention& done, Fate kind) {
  return std::ranges::find(done.fates, kind, &ClaimFate::kind) != done.fates.end();
}

std::string fate_text(const ClaimFate& fate, std::string_view verb) {
  const std::string hold = fmt::format("token {} of {}", fate.token, quoted(fate.label));
  const std::string within = format_duration(fate.within);
  switch (fate.kind) {
    case Fate::told:
      return fmt::format("{} {}; it passes on when it lets go, and within {}", verb, hold, within);
    case Fate::runs_out:
      return fmt::format("{} is detached, so nobody can be told. It can no longer be renewed, and ends in {}",
                         hold, within);
    case Fate::stays:
      return fmt::format("{} is not freed: its minimum hold ends in {}", hold, within);
    case Fate::freed:
      return fmt::format("freed {} by force. If its work still runs, that can overlap the next holder's",
                         hold);
    case Fate::dismissed:
      break;
  }
  return "ended the wait of " + quoted(fate.label);
}

void tell_fates(const std::string& name, const Intervention& done, std::string_view verb) {
  for (const ClaimFate& fate : done.fates) tell(fmt::format("{}: {}", quoted(name), fate_text(fate, verb)));
  if (done.matched > done.fates.size())
    tell(fmt::format("{}: {} {} more", quoted(name), verb, done.matched - done.fates.size()));
  // Without the token, the command would free every other such hold of the name too.
  const auto is_kept = [](const ClaimFate& fate) {
    return fate.kind == Fate::stays || fate.kind == Fate::runs_out;
  };
  if (const auto kept = std::ranges::find_if(done.fates, is_kept); kept != done.fates.end())
    tell(
        fmt::format("if you are sure that the work of token {0} has stopped, revoke frees it now with "
                    "--token {0} --force",
                    kept->token));
}

std::string nothing_matches(const std::string& name, const RevokeOptions& options) {
  if (options.token) return fmt::format("token {} does not hold {}", *options.token, quoted(name));
  if (!options.holder && !options.waiter) return "nobody holds " + quoted(name);
  return fmt::format("no {} of {} has the label {}: 'baton list' shows the whole of each",
                     options.holder ? "holder" : "waiter", quoted(name),
                     quoted(options.holder.value_or(options.waiter.value_or(""))));
}

int list_pauses(const Arguments& arguments) {
  if (arguments.waits || !arguments.reason.empty())
    throw std::invalid_argument("give the PREFIX to pause, or '' for every name");
  const std::vector<PauseInfo> pauses = Client(arguments.client).pauses();
  Table rows{{"PREFIX", "FOR", "KEY", "LABEL", "REASON"}};
  for (const PauseInfo& pause : pauses) {
    rows.push_back({pause.prefix.empty() ? "''" : escaped(pause.prefix), format_duration(pause.age),
                    cell(pause.key), cell(pause.label), cell(pause.reason)});
  }
  arguments.json   ? print(pauses_json(pauses))
  : pauses.empty() ? tell("nothing is paused")
                   : print_table(rows);
  return exit_code::ok;
}

void tell_of_holders(const std::vector<LockInfo>& locks, bool waits) {
  std::size_t count = 0;
  std::string example;
  for (const LockInfo& lock : locks) {
    if (count == 0 && !lock.holders.empty())
      example = quoted(lock.name) + " by " + quoted(lock.holders.front().label);
    count += lock.holders.size();
  }
  if (count != 0)
    tell(fmt::format("{} {}{}", waits ? "waiting while it has" : "it still has",
                     count == 1 ? "a hold, of " : fmt::format("{} holds, such as ", count), example));
}

}  // namespace

int evict(const Arguments& arguments) {
  const Intervention done = Client(arguments.client).evict_and_report(arguments.name);
  if (arguments.json) {
    print(evict_json(arguments.name, done));
  } else if (done.matched == 0) {
    tell("nobody holds " + quoted(arguments.name));
  } else {
    tell_fates(arguments.name, done, "evicted");
  }
  return has_fate(done, Fate::stays) ? exit_code::busy : exit_code::ok;
}

int revoke(const Arguments& arguments) {
  const Intervention done = Client(arguments.client).revoke(arguments.name, arguments.revoke);
  if (arguments.json) print(revoke_json(arguments.name, done));
  if (done.matched == 0) {
    tell(nothing_matches(arguments.name, arguments.revoke));
    return exit_code::lost;
  }
  if (!arguments.json || has_fate(done, Fate::freed)) tell_fates(arguments.name, done, "revoked");
  return has_fate(done, Fate::stays) || has_fate(done, Fate::runs_out) ? exit_code::busy : exit_code::ok;
}

int pause(const Arguments& arguments) {
  if (!arguments.prefix) return list_pauses(arguments);
  if (arguments.acquire.timeout && !arguments.waits) throw std::invalid_argument("--timeout needs --wait");
  const std::string& prefix = *arguments.prefix;
  Client client(arguments.client);
  client.pause(prefix, arguments.reason);
  if (arguments.json) {
    print(pauses_json(client.pauses(prefix)));
  } else {
    tell(fmt::format("paused {}, until 'baton resume'", prefix.empty() ? "every name" : quoted(prefix)));
    tell_of_holders(client.list(prefix), arguments.waits);
  }
  if (arguments.waits) client.drain(prefix, {.timeout = arguments.acquire.timeout});
  return exit_code::ok;
}

// Resuming what is not paused is no failure, but a slip of the keyboard must not leave a pause unnoticed.
int resume(const Arguments& arguments) {
  Client client(arguments.client);
  const bool was_paused = client.resume(arguments.name);
  const std::vector<PauseInfo> left = client.pauses(was_paused ? arguments.name : "");
  if (arguments.json) {
    print(resume_json(arguments.name, was_paused, left));
  } else {
    tell((arguments.name.empty() ? "''" : quoted(arguments.name)) +
         (was_paused ? " is resumed" : " was not paused"));
    for (const PauseInfo& other : left) tell("but " + pause_text(other));
  }
  return was_paused || left.empty() ? exit_code::ok : exit_code::no;
}

}  // namespace baton::cli
