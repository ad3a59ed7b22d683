#include "client/cli/run/guardian.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "client/cli/run/descendants.h"
#include "client/cli/run/guardian_process.h"

namespace baton::cli {

Guardian::Guardian(const Job& job, Time lease_end) : notice_(job.notice), lease_end_(lease_end) {
  // If the guardian is killed, its orphans come here.
  checked(prctl(PR_SET_CHILD_SUBREAPER, 1), "cannot become a subreaper");
  GuardianProcess process(job, lease_end, orders_, outcomes_, statuses_);
  pid_ = checked(fork(), "cannot start the guardian process");
  if (pid_ == 0) process.run();
  orders_.reader = {};
  outcomes_.writer = {};
}

void Guardian::follow_lease(Time earliest, Time latest) {
  if (earliest <= lease_end_ && lease_end_ <= latest) return;
  lease_end_ = earliest;
  orders_.send(Order{.kind = Order::Kind::move_lease_end, .lease_end = lease_end_});
}

void Guardian::forward(Signal signal) const {
  const auto kind = reached_whole_group(signal) ? Order::Kind::signal_if_outside_group : Order::Kind::signal;
  orders_.send(Order{.kind = kind, .signal = signal.number});
}

void Guardian::stop_command() const { orders_.send(Order{.kind = Order::Kind::stop}); }

void Guardian::wind_down_command() const { orders_.send(Order{.kind = Order::Kind::wind_down}); }

std::optional<int> Guardian::command_status() const {
  int status = 0;
  return statuses_.receive(status) ? std::optional(status) : std::nullopt;
}

void Guardian::spare_leftovers() const { orders_.send(Order{.kind = Order::Kind::spare_leftovers}); }

std::optional<Outcome> Guardian::outcome() {
  int status = 0;
  if (waitpid(pid_, &status, WNOHANG | WUNTRACED) == 0) return std::nullopt;
  if (WIFSTOPPED(status)) {
    kill(pid_, SIGCONT);  // A stopped guardian could not stop the command in time.
    return std::nullopt;
  }
  Outcome outcome;
  if (!outcomes_.receive(outcome)) stop_descendants(notice_.kill_time(lease_end_));
  return outcome;
}

}  // namespace baton::cli
