// The subcommands that look at other clients' locks, and take none.
#include <baton/client.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "client/cli/commands.h"
#include "client/cli/cycles.h"
#include "client/cli/job_words.h"
#include "client/cli/json.h"
#include "client/cli/output.h"
#include "common/base/text.h"
#include "common/base/time.h"

namespace baton::cli {
namespace {

std::string limit_text(std::optional<std::uint32_t> limit) { return limit ? std::to_string(*limit) : "-"; }

std::string or_dash(const std::string& text) { return text.empty() ? "-" : text; }

Table tabulate(const std::vector<LockInfo>& locks) {
  Table rows{{"NAME", "STATE", "MODE", "LIMIT", "FOR", "TOKEN", "TTL", "LABEL", "VALUE", "JOB"}};
  for (const LockInfo& lock : locks) {
    for (const HolderInfo& holder : lock.holders) {
      rows.push_back({escaped(lock.name), holder.session == 0 ? "detached" : "holding",
                      mode_name(holder.mode), limit_text(holder.limit), format_duration(holder.held),
                      std::to_string(holder.token), holder.ttl_left ? format_duration(*holder.ttl_left) : "-",
                      escaped(holder.label), cell(holder.value), or_dash(job_text(holder))});
    }
    for (const WaiterInfo& waiter : lock.waiters) {
      rows.push_back({escaped(lock.name), waiter.connected ? "waiting" : "disconnected",
                      mode_name(waiter.mode), limit_text(waiter.limit), format_duration(waiter.waited), "-",
                      "-", escaped(waiter.label), "-", or_dash(job_text(lock, waiter))});
    }
  }
  return rows;
}

// On a terminal, each name is shown once, waiters are numbered, and empty columns are left out. Scripts get
// the full table.
Table simplified_for_terminal(Table rows) {
  std::string name;
  std::size_t place = 0;
  for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
    std::string& state = (*row)[1];
    if (row->front() == name) {
      row->front().clear();
    } else {
      name = row->front();
      place = 0;
    }
    if (state == "waiting" || state == "disconnected") state = fmt::format("{}. {}", ++place, state);
  }
  for (const char* heading : {"LIMIT", "TTL", "VALUE", "JOB"}) {
    const auto column = std::find(rows[0].begin(), rows[0].end(), heading) - rows[0].begin();
    if (std::any_of(rows.begin() + 1, rows.end(), [column](const auto& row) { return row[column] != "-"; }))
      continue;
    for (auto& row : rows) row.erase(row.begin() + column);
  }
  return rows;
}

// A script from before there were jobs may read a value to the end of its line.
Table without_jobs(Table rows) {
  for (auto& row : rows) row.pop_back();
  return rows;
}

bool uses_job_options(const LockInfo& lock) {
  const auto has_job = [&lock](const WaiterInfo& waiter) { return !job_text(lock, waiter).empty(); };
  const auto holds_for_job = [](const HolderInfo& holder) {
    return holder.job.permits || !job_text({.preempted = holder.preempted, .job = holder.job}).empty();
  };
  return lock.definition || std::ranges::any_of(lock.waiters, has_job) ||
         std::ranges::any_of(lock.holders, holds_for_job);
}

// These lines go to stderr, because scripts depend on the lines and columns of the table.
void report_cycles(const std::vector<LockInfo>& locks) {
  for (const LockInfo& lock : locks) {
    for (const WaiterInfo& waiter : lock.waiters) {
      if (!waiter.cycle.empty()) tell(describe_cycle(quoted(waiter.label), waiter.cycle));
    }
  }
}

void report_troubles(const std::vector<LockInfo>& locks) {
  constexpr std::size_t most_shown = 20;
  std::size_t count = 0;
  for (const LockInfo& lock : locks) {
    for (const HolderInfo& holder : lock.holders) {
      if (!holder.trouble || ++count > most_shown) continue;
      tell(fmt::format("{}: token {} of {} is {}", quoted(lock.name), holder.token, quoted(holder.label),
                       trouble_text(*holder.trouble)));
    }
  }
  if (count > most_shown)
    tell(fmt::format("{} more holds are in trouble: --json shows them all", count - most_shown));
}

// A pause matters even where nothing is held. A broker of release 0.1 has none, and one that cannot commit
// does not say.
void report_pauses(Client& client, const std::string& prefix) try {
  for (const PauseInfo& pause : client.pauses(prefix))
    tell(fmt::format("for {}, {}", format_duration(pause.age), pause_text(pause)));
} catch (const Error& error) {
  if (error.code() == ErrorCode::unavailable)
    return tell("the primary cannot commit, so this may be out of date: see 'baton status'");
  if (error.code() != ErrorCode::protocol) throw;
}

}  // namespace

int check(const Arguments& arguments) {
  const bool held = Client(arguments.client).check(arguments.name, arguments.token);
  if (arguments.json) print(check_json(arguments.name, arguments.token, held));
  return held ? exit_code::ok : exit_code::no;
}

int list(const Arguments& arguments) {
  Client client(arguments.client);
  const std::vector<LockInfo> locks = client.list(arguments.name);
  if (arguments.json) {
    print(list_json(locks));
  } else if (!locks.empty()) {
    Table rows = tabulate(locks);
    if (isatty(STDOUT_FILENO) != 0) {
      rows = simplified_for_terminal(std::move(rows));
    } else if (std::ranges::none_of(locks, uses_job_options)) {
      rows = without_jobs(std::move(rows));
    }
    print_table(rows);
    report_cycles(locks);
    report_troubles(locks);
  } else {
    tell(arguments.name.empty() ? "no lock is held"
                                : "no lock that is held starts with " + quoted(arguments.name));
  }
  if (!arguments.json) report_pauses(client, arguments.name);
  return exit_code::ok;
}

}  // namespace baton::cli
