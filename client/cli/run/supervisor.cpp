#include "client/cli/run/supervisor.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <list>

#include "client/cli/output.h"
#include "client/cli/run/descendants.h"
#include "client/cli/run/guardian.h"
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

// This process can be paused between reading the clock and asking the locks, so the end has two bounds.
struct LeaseEnd {
  Time earliest;
  Time latest;
};

// Of the lock that ends first. A lost lock gives the time of asking, which says nothing new.
LeaseEnd lease_end(const std::vector<Lock>& locks) {
  const Time before = BootClock::now();
  Duration least = Duration::max();
  for (const Lock& lock : locks) least = std::min(least, lock.remaining());
  return {before + least, BootClock::now() + least};
}

int exit_code_of_status(int status) {
  return WIFSIGNALED(status) ? exit_code::of_signal(WTERMSIG(status)) : WEXITSTATUS(status);
}

struct Ending {
  Outcome outcome;
  bool saw_ctrl_c = false;
  bool heirs_took_over = false;
  bool heirs_were_dismissed = false;  // By a signal to baton.
};

void pass_on(Signal signal, const Guardian& guardian, Ending& ending) {
  ending.saw_ctrl_c = ending.saw_ctrl_c || is_ctrl_c(signal);
  if (!ending.heirs_took_over) {
    guardian.forward(signal);
  } else if (!is_ignored(signal.number)) {
    ending.heirs_were_dismissed = true;
    guardian.stop_command();
  }
}

void follow_heirs(const Heirs& heirs, const Guardian& guardian, Ending& ending) {
  const std::optional<int> status = guardian.status_before_rest();
  if (!status && !ending.heirs_took_over) return;
  if (!heirs.keep_lock()) {
    guardian.spare_rest();
  } else if (status) {
    heirs.take_over(exit_code_of_status(*status));
    ending.heirs_took_over = true;
  }
}

Ending guard_to_the_end(const Job& job, const std::vector<Lock>& locks, const Heirs* heirs) {
  const SignalReader signals(supervised_signals());
  Guardian guardian(job, lease_end(locks).earliest);
  std::list<std::stop_callback<std::function<void()>>> on_loss;
  for (const Lock& lock : locks) on_loss.emplace_back(lock.lost(), [&guardian] { guardian.stop_command(); });
  Ending ending;
  while (true) {
    while (const std::optional<Signal> signal = signals.next()) {
      if (signal->number != SIGCHLD) pass_on(*signal, guardian, ending);
    }
    if (const std::optional<Outcome> outcome = guardian.outcome()) {
      ending.outcome = *outcome;
      return ending;
    }
    if (heirs != nullptr) follow_heirs(*heirs, guardian, ending);
    if (const LeaseEnd end = lease_end(locks); std::ranges::all_of(locks, &Lock::held))
      guardian.follow_lease(end.earliest, end.latest);

    const Time now = BootClock::now();
    std::array<pollfd, 2> fds{{{signals.fd(), POLLIN}, {guardian.status_fd(), POLLIN}}};
    poll(fds.data(), fds.size(), poll_timeout(now + job.notice.term / 4, now));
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
  if (WIFSIGNALED(status) && ending.saw_ctrl_c && WTERMSIG(status) == SIGINT) throw Interrupted{SIGINT};
  if (WIFEXITED(status) && ending.outcome.kind == Outcome::Kind::ended_with_rest) {
    tell("stopped the processes that the command left behind; --leave-running would spare them");
  }
  return exit_code_of_status(status);
}

}  // namespace

void check_can_supervise() {
  if (!can_find_descendants()) {
    throw std::runtime_error("cannot guard a command without /proc: mount it for this PID namespace");
  }
}

int supervise(const Arguments& arguments, std::vector<Lock> locks, const Heirs* heirs) {
  const Time start = BootClock::now();
  Job job{arguments.command, environment_for(locks), notice_for(arguments),
          arguments.leave_running ? Job::Rest::spare : Job::Rest::stop};
  if (heirs != nullptr) {
    job.rest = Job::Rest::guard;
    job.closed_for_rest = heirs->descriptors;
  }
  const Ending ending = guard_to_the_end(job, locks, heirs);
  const Duration ran = BootClock::now() - start;
  const bool kept = give_back(std::move(locks));

  const std::string name = quoted_list(arguments.names);
  const char* stopped = ending.heirs_took_over ? "the processes that the command left behind" : "the command";
  switch (ending.outcome.kind) {
    case Outcome::Kind::not_started:
      throw NotStarted{ending.outcome.detail};
    case Outcome::Kind::stopped:
      tell(ending.heirs_were_dismissed
               ? fmt::format("gave up {} and stopped {}: baton was signalled", name, stopped)
               : fmt::format("lost {} and stopped {}: {}", name, stopped, explain_stop(arguments, ran)));
      return exit_code::lost;
    case Outcome::Kind::unguarded:
      tell(fmt::format("gave up {} and stopped {}: its guardian process was killed", name, stopped));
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
