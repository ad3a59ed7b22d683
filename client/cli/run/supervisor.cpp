#include "client/cli/run/supervisor.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <list>
#include <thread>

#include "client/cli/job_words.h"
#include "client/cli/output.h"
#include "client/cli/run/descendants.h"
#include "client/cli/run/guardian.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/system/clock.h"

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
  std::string slots = "BATON_SLOT=";
  for (const Lock& lock : locks) {
    const char* separator = &lock == &locks.back() ? "" : "\n";
    names += lock.name() + separator;
    tokens += std::to_string(lock.token()) + separator;
    slots += joined(lock.slots(), ",") + separator;
  }
  std::vector<std::string> variables{names, tokens};
  if (!locks.front().slots().empty()) variables.push_back(slots);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("BATON_LOCK=") && !variable.starts_with("BATON_TOKEN=") &&
        !variable.starts_with("BATON_SLOT=")) {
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

// Returns the end of the lease that ends first. For a lost lock, that is the end of its grace, or now.
LeaseEnd lease_end(const std::vector<Lock>& locks) {
  const Time before = BootClock::now();
  Duration least = Duration::max();
  for (const Lock& lock : locks) least = std::min(least, std::max(lock.remaining(), lock.grace()));
  return {before + least, BootClock::now() + least};
}

int exit_code_of_status(int status) {
  return WIFSIGNALED(status) ? exit_code::of_signal(WTERMSIG(status)) : WEXITSTATUS(status);
}

struct RunResult {
  Outcome outcome;
  bool saw_ctrl_c = false;
  bool locks_were_inherited = false;
  bool leftovers_were_interrupted = false;  // baton got a signal after they had inherited the locks.
};

void handle_signal(Signal signal, const Guardian& guardian, RunResult& result) {
  result.saw_ctrl_c = result.saw_ctrl_c || is_ctrl_c(signal);
  if (!result.locks_were_inherited) {
    guardian.forward(signal);
  } else if (!is_ignored(signal.number)) {
    result.leftovers_were_interrupted = true;
    guardian.stop_command();
  }
}

void follow_inheritance(const Inheritance& inheritance, const Guardian& guardian, RunResult& result) {
  const std::optional<int> status = guardian.command_status();
  if (!status && !result.locks_were_inherited) return;
  if (!inheritance.is_still_held()) {
    guardian.spare_leftovers();
  } else if (status) {
    inheritance.on_inherited(exit_code_of_status(*status));
    result.locks_were_inherited = true;
  }
}

RunResult run_guarded(const Job& job, const std::vector<Lock>& locks, const Inheritance* inheritance) {
  const SignalReader signals(supervised_signals());
  Guardian guardian(job, lease_end(locks).earliest);
  std::list<std::stop_callback<std::function<void()>>> on_loss;
  std::atomic<bool> is_in_grace = false;
  for (const Lock& lock : locks) {
    on_loss.emplace_back(lock.lost(), [&] {
      if (lock.grace() <= job.notice.term) return guardian.stop_command();
      guardian.wind_down_command();
      is_in_grace = true;
    });
  }
  RunResult result;
  while (true) {
    while (const std::optional<Signal> signal = signals.next()) {
      if (signal->number != SIGCHLD) handle_signal(*signal, guardian, result);
    }
    if (const std::optional<Outcome> outcome = guardian.outcome()) {
      result.outcome = *outcome;
      return result;
    }
    if (inheritance != nullptr) follow_inheritance(*inheritance, guardian, result);
    if (const LeaseEnd end = lease_end(locks); is_in_grace || std::ranges::all_of(locks, &Lock::held))
      guardian.follow_lease(end.earliest, end.latest);

    const Time now = BootClock::now();
    std::array<pollfd, 2> fds{{{signals.fd(), POLLIN}, {guardian.status_fd(), POLLIN}}};
    poll(fds.data(), fds.size(), poll_timeout(now + job.notice.term / 4, now));
  }
}

// Returns false if one of the locks had already been lost.
bool release_all(std::vector<Lock> locks) {
  bool kept = std::ranges::all_of(locks, &Lock::held);
  for (Lock& lock : locks) {
    try {
      lock.release();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::lost) {
        kept = false;
        continue;
      }
      // The command's work stands, so its exit code should too. The other locks are dropped without
      // waiting, because each release would take a whole connect timeout.
      tell(fmt::format("{} may stay taken until its lease ends: {}", quoted(lock.name()), error.what()));
      break;
    }
  }
  return kept;
}

// Returns false, having said why, if the job may run again.
bool mark_success(Lock& lock) {
  try {
    lock.mark_done();
    return true;
  } catch (const Error& error) {
    tell(fmt::format("the command succeeded, but that may not be stored for {}, so it may run again: {}",
                     quoted(lock.name()), error.what()));
    return false;
  }
}

bool has_succeeded(const Outcome& outcome) {
  const bool has_ended =
      outcome.kind == Outcome::Kind::ended || outcome.kind == Outcome::Kind::ended_with_leftovers;
  return has_ended && exit_code_of_status(outcome.detail) == 0;
}

bool is_ttl_up(const Arguments& arguments, Duration ran) {
  const auto& ttl = arguments.acquire.ttl;
  return ttl && ran >= ttl->get() * 0.98 - notice_for(arguments).term * 2;
}

// The command was stopped a little ahead of the TTL. A release now would go into the history as an ordinary
// one.
void let_ttl_run_out(std::vector<Lock>& locks) {
  for (Lock& lock : locks) {
    try {
      lock.renew(limits::shortest_ttl);
      std::this_thread::sleep_for(lock.remaining());
    } catch (const Error& error) {
      if (error.code() != ErrorCode::lost) return;
    }
  }
}

std::string explain_stop(const Arguments& arguments, const std::vector<Lock>& locks, Duration ran) {
  if (std::ranges::any_of(locks, &Lock::revoked)) return "an operator revoked it";
  if (std::ranges::any_of(locks, &Lock::preempted)) return "a newer run preempted it";
  if (is_ttl_up(arguments, ran))
    return fmt::format("its --ttl of {} ran out", format_duration(arguments.acquire.ttl->get()));
  if (!arguments.client.majority.empty())
    return "most brokers evicted the session, or went too long without answering";
  return "the session was evicted, or went too long without the broker's answer";
}

int exit_code_of_command(const RunResult& result) {
  const int status = result.outcome.detail;
  if (WIFSIGNALED(status) && result.saw_ctrl_c && WTERMSIG(status) == SIGINT) throw Interrupted{SIGINT};
  if (WIFEXITED(status) && result.outcome.kind == Outcome::Kind::ended_with_leftovers) {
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

int supervise(const Arguments& arguments, std::vector<Lock> locks, const Inheritance* inheritance) {
  const Time start = BootClock::now();
  Job job{arguments.command, environment_for(locks), notice_for(arguments),
          arguments.leave_running ? Job::Leftovers::spare : Job::Leftovers::stop};
  if (inheritance != nullptr) {
    job.leftovers = Job::Leftovers::guard;
    job.close_after_command = inheritance->descriptors;
  }
  const RunResult result = run_guarded(job, locks, inheritance);
  const Duration ran = BootClock::now() - start;
  const std::string why_stopped = explain_stop(arguments, locks, ran);
  if (result.outcome.kind == Outcome::Kind::stopped && is_ttl_up(arguments, ran)) let_ttl_run_out(locks);
  const bool marks = arguments.acquire.once && has_succeeded(result.outcome) && locks.front().held();
  if (marks && !mark_success(locks.front())) return exit_code::unavailable;
  const bool kept = release_all(std::move(locks)) || marks;

  const std::string name = quoted_list(arguments.names);
  const char* stopped =
      result.locks_were_inherited ? "the processes that the command left behind" : "the command";
  switch (result.outcome.kind) {
    case Outcome::Kind::not_started:
      throw NotStarted{result.outcome.detail};
    case Outcome::Kind::stopped:
      tell(result.leftovers_were_interrupted
               ? fmt::format("gave up {} and stopped {}: baton was signalled", name, stopped)
               : fmt::format("lost {} and stopped {}: {}", name, stopped, why_stopped));
      return exit_code::lost;
    case Outcome::Kind::unguarded:
      tell(fmt::format("gave up {} and stopped {}: its guardian process was killed", name, stopped));
      return exit_code::lost;
    case Outcome::Kind::ended:
    case Outcome::Kind::ended_with_leftovers:
      break;
  }
  if (kept) return exit_code_of_command(result);
  tell(fmt::format("the command has ended, but {} was lost before it could be released", name));
  return exit_code::lost;
}

}  // namespace baton::cli
