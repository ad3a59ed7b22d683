#include "client/cli/run/guardian_process.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

#include <csignal>
#include <utility>

#include "client/cli/c_strings.h"
#include "client/cli/exit_code.h"
#include "client/cli/run/descendants.h"

namespace baton::cli {
namespace {

using namespace std::chrono_literals;

void set_signal_mask(int (*initialise)(sigset_t*)) {
  sigset_t set;
  initialise(&set);
  sigprocmask(SIG_SETMASK, &set, nullptr);
}

}  // namespace

GuardianProcess::GuardianProcess(const Job& job, Time lease_end, Pipe& orders, Pipe& outcomes, Pipe& statuses)
    : job_(job),
      lease_end_(lease_end),
      orders_(orders),
      outcomes_(outcomes),
      statuses_(statuses),
      argv_(c_strings(job.command)),
      envp_(c_strings(job.environment)),
      children_({SIGCHLD}),
      // Unlike a timeout of poll(2), this clock runs on while the machine is suspended.
      timer_(timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC), "cannot create a timer") {}

// The inherited copy of baton's connection stays open on purpose: with --release-on-disconnect, it
// keeps the lock until the command is gone.
void GuardianProcess::run() {
  set_signal_mask(sigfillset);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, "lock-guardian");  // Whoever kills "baton" by name should miss this process.
  orders_.writer = {};
  outcomes_.send(guard());
  _exit(exit_code::ok);
}

Outcome GuardianProcess::guard() {
  if (BootClock::now() >= lease_end_ - job_.notice.term) return {Outcome::Kind::stopped};
  if (!start_command()) return {Outcome::Kind::not_started, errno};
  while (await_event(job_.notice.term)) {
    if (const std::optional<int> status = reap()) {
      if (job_.leftovers == Job::Leftovers::guard) return guard_leftovers(*status);
      const bool had_leftovers =
          job_.leftovers == Job::Leftovers::stop && stop_descendants(job_.notice.kill_time(lease_end_));
      return {had_leftovers ? Outcome::Kind::ended_with_leftovers : Outcome::Kind::ended, *status};
    }
  }
  return stop_all();
}

Outcome GuardianProcess::guard_leftovers(int status) {
  for (const int fd : job_.close_after_command) close(fd);
  if (reap_children()) statuses_.send(status);
  while (!spares_leftovers_ && reap_children()) {
    if (!await_event(job_.notice.term) && !spares_leftovers_) return stop_all();
    while (children_.next()) continue;
  }
  return {Outcome::Kind::ended, status};
}

Outcome GuardianProcess::stop_all() {
  if (std::exchange(has_grace_, false)) return wind_down();
  stop_descendants(job_.notice.kill_time(lease_end_));
  return {Outcome::Kind::stopped};
}

// TERM is sent only once, since a second one makes many programs give up on stopping cleanly.
Outcome GuardianProcess::wind_down() {
  ask_descendants_to_stop(lease_end_ - job_.notice.kill);
  do {
    reap();
  } while (reap_children() && (await_event(job_.notice.kill) || std::exchange(has_grace_, false)));
  kill_descendants(job_.notice.kill_time(lease_end_));
  return {Outcome::Kind::stopped};
}

// The command stays in baton's process group, and so keeps the terminal. The guardian leaves it before
// the command runs, so that a KILL or STOP for the whole group misses the guardian.
bool GuardianProcess::start_command() {
  const pid_t guardian = getpid();
  command_ = fork();
  if (command_ < 0) return false;
  if (command_ == 0) become_command(guardian);
  setsid();
  start_gate_.writer = {};
  return true;
}

void GuardianProcess::become_command(pid_t guardian) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // This acts even if baton and the guardian die together.
  start_gate_.writer = {};
  pollfd gate{start_gate_.reader.get(), POLLIN};
  while (poll(&gate, 1, -1) < 0 && errno == EINTR) continue;
  if (getppid() == guardian) {
    set_signal_mask(sigemptyset);
    execvpe(argv_.front(), argv_.data(), envp_.data());
    // baton reads only the first outcome.
    outcomes_.send(Outcome{Outcome::Kind::not_started, errno});
  }
  _exit(exit_code::cannot_execute);
}

// Waits for an order, a child or the timer. Returns false if the command must be stopped, as it must `notice`
// before the lease ends.
bool GuardianProcess::await_event(Duration notice) {
  const Duration alarm = (lease_end_ - notice).time_since_epoch();
  const itimerspec setting{.it_value = {alarm / 1s, alarm % 1s / 1ns}};
  timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &setting, nullptr);

  std::array<pollfd, 3> fds{
      {{orders_.reader.get(), POLLIN}, {children_.fd(), POLLIN}, {timer_.get(), POLLIN}}};
  poll(fds.data(), fds.size(), -1);
  for (Order order; orders_.receive(order);) {
    if (!obey(order)) return false;
  }
  const bool baton_died = (fds[0].revents & POLLHUP) != 0;
  return !baton_died && BootClock::now() < lease_end_ - notice;
}

bool GuardianProcess::obey(const Order& order) {
  switch (order.kind) {
    case Order::Kind::move_lease_end:
      lease_end_ = order.lease_end;
      break;
    case Order::Kind::signal:
      if (command_ != 0) kill(command_, order.signal);
      break;
    case Order::Kind::signal_if_outside_group:
      if (command_ != 0 && getpgid(command_) != baton_group_) kill(command_, order.signal);
      break;
    case Order::Kind::spare_leftovers:
      spares_leftovers_ = true;
      break;
    case Order::Kind::wind_down:
      has_grace_ = true;
      return false;
    case Order::Kind::stop:
      return false;
  }
  return true;
}

// Reaps adopted orphans too. Returns the command's wait status, once it has ended.
std::optional<int> GuardianProcess::reap() {
  while (children_.next()) continue;
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (pid != command_) continue;
    command_ = 0;
    return status;
  }
  return std::nullopt;
}

}  // namespace baton::cli
