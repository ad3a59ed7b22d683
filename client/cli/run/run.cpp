// `baton run`: holds the locks, and keeps the guardian told of their lease.
#include <baton/client.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <list>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/run/descendants.h"
#include "client/cli/run/guardian.h"
#include "client/cli/waiting.h"
#include "common/text.h"

namespace baton::cli {
namespace {

using namespace std::chrono_literals;

// A healthy lease has about three quarters of the session timeout left, so a sixth leaves room for two
// lost heartbeats. The floors allow for the time that it takes to wake up and to search /proc.
Notice notice_for(const Arguments& arguments) {
  Duration term = arguments.client.session_timeout.get() / 6;
  if (arguments.acquire.ttl) term = std::min(term, arguments.acquire.ttl->get() / 10);
  return {.term = std::max<Duration>(term, 45ms), .kill = std::max<Duration>(term / 3, 25ms)};
}

std::vector<std::string> environment_for(const std::vector<Lock>& locks) {
  std::string names = "BATON_LOCK=";
  std::string tokens = "BATON_TOKEN=";
  for (const Lock& lock : locks) {
    const char* separator = &lock == &locks.back() ? "" : "\n";
    names += lock.name() + separator;
    tokens += std::to_string(lock.token()) + separator;
  }
  std::vector<std::string> variables{names, tokens};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("BATON_LOCK=") && !variable.starts_with("BATON_TOKEN=")) {
      variables.emplace_back(variable);
    }
  }
  return variables;
}

// The earliest of them. The clock is read first, so that a pause in between makes the answer early, never
// late. A lost lock gives the time of asking, which says nothing new.
Time lease_end(const std::vector<Lock>& locks) {
  const Time now = BootClock::now();
  Duration least = Duration::max();
  for (const Lock& lock : locks) least = std::min(least, lock.remaining());
  return now + least;
}

void check_names(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (names.size() > 1 && name.find('\n') != std::string::npos) {
      throw std::invalid_argument(quoted(name) +
                                  " cannot be one of several names: BATON_LOCK has one line for each");
    }
  }
}

struct Ending {
  Outcome outcome;
  bool saw_ctrl_c = false;
};

Ending supervise(const Job& job, const std::vector<Lock>& locks) {
  std::signal(SIGCHLD, SIG_DFL);  // If it was inherited as ignored, exit statuses would be thrown away.
  std::vector<int> numbers = ending_signals();
  numbers.push_back(SIGCHLD);
  const SignalReader signals(numbers);

  Guardian guardian(job, lease_end(locks));
  std::list<std::stop_callback<std::function<void()>>> on_loss;
  for (const Lock& lock : locks) on_loss.emplace_back(lock.lost(), [&guardian] { guardian.stop_command(); });
  bool saw_ctrl_c = false;
  while (true) {
    while (const std::optional<Signal> signal = signals.next()) {
      if (signal->number != SIGCHLD) guardian.forward(*signal);
      saw_ctrl_c = saw_ctrl_c || (signal->number == SIGINT && signal->from_kernel);
    }
    if (const std::optional<Outcome> outcome = guardian.outcome()) return {*outcome, saw_ctrl_c};
    if (const Time end = lease_end(locks); std::ranges::all_of(locks, &Lock::held))
      guardian.extend_lease(end);

    const Time now = BootClock::now();
    pollfd readable{signals.fd(), POLLIN};
    poll(&readable, 1, poll_timeout(now + job.notice.term / 4, now));
  }
}

// False if a hold had been lost.
bool give_back(std::vector<Lock> locks) {
  bool kept = std::ranges::all_of(locks, &Lock::held);
  for (Lock& lock : locks) {
    try {
      lock.release();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::lost) {
        kept = false;
        continue;
      }
      // The command's work stands, so its exit code should too. The rest are dropped without waiting, or
      // each would take a connect timeout.
      tell(fmt::format("{} may stay taken until its lease ends: {}", quoted(lock.name()), error.what()));
      break;
    }
  }
  return kept;
}

std::string explain_stop(const Arguments& arguments, Duration ran) {
  const auto& ttl = arguments.acquire.ttl;
  if (ttl && ran >= ttl->get() * 0.98 - notice_for(arguments).term * 2) {
    return fmt::format("its --ttl of {} ran out", format_duration(ttl->get()));
  }
  if (!arguments.client.majority.empty())
    return "most brokers evicted the session, or went too long without answering";
  return "the session was evicted, or went too long without the broker's answer";
}

int exit_code_of_command(const Ending& ending) {
  const int status = ending.outcome.detail;
  if (WIFSIGNALED(status)) {
    if (ending.saw_ctrl_c && WTERMSIG(status) == SIGINT) throw Interrupted{SIGINT};
    return exit_code::of_signal(WTERMSIG(status));
  }
  if (ending.outcome.kind == Outcome::Kind::ended_with_rest) {
    tell("stopped the processes that the command left behind; --leave-running would spare them");
  }
  return WEXITSTATUS(status);
}

}  // namespace

int run(const Arguments& arguments) {
  if (!can_find_descendants()) {
    throw std::runtime_error("cannot guard a command without /proc: mount it for this PID namespace");
  }
  check_names(arguments.names);
  Waiter waiter(arguments);
  std::vector<Lock> locks;
  waiter.wait(
      [&](const AcquireOptions& options) { locks = waiter.client().acquire_all(arguments.names, options); });

  const Time start = BootClock::now();
  const Job job{arguments.command, environment_for(locks), notice_for(arguments), arguments.leave_running};
  const Ending ending = supervise(job, locks);
  const Duration ran = BootClock::now() - start;
  const bool kept = give_back(std::move(locks));

  const std::string name = quoted_list(arguments.names);
  switch (ending.outcome.kind) {
    case Outcome::Kind::not_started:
      tell(fmt::format("cannot run {}: {}", quoted(job.command.front()), errno_text(ending.outcome.detail)));
      return ending.outcome.detail == ENOENT ? exit_code::not_found : exit_code::cannot_execute;
    case Outcome::Kind::stopped:
      tell(fmt::format("lost {} and stopped the command: {}", name, explain_stop(arguments, ran)));
      return exit_code::lost;
    case Outcome::Kind::unguarded:
      tell(fmt::format("gave up {} and stopped the command: its guardian process was killed", name));
      return exit_code::lost;
    case Outcome::Kind::ended:
    case Outcome::Kind::ended_with_rest:
      break;
  }
  if (kept) return exit_code_of_command(ending);
  tell(fmt::format("the command has ended, but {} was lost before it could be released", name));
  return exit_code::lost;
}

}  // namespace baton::cli
