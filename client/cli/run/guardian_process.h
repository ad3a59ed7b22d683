// The code that runs inside the guardian process. guardian.h explains what that process is for.
#pragma once

#include "client/cli/run/guardian.h"

namespace baton::cli {

// A message from baton to the guardian. If the pipe closes, baton has died, which counts as `stop`.
struct Order {
  enum class Kind {
    move_lease_end,
    signal,
    signal_if_outside_group,  // Send it only if the command has left baton's process group, which got it.
    spare_leftovers,
    wind_down,  // Send TERM now, and leave KILL until the lease is about to end.
    stop,
  };
  Kind kind = Kind::stop;
  int signal = 0;
  Time lease_end = {};
};

// baton has threads, so after the fork only async-signal-safe calls may be made. The constructor runs
// before it, and does all that allocates or throws.
class GuardianProcess {
 public:
  GuardianProcess(const Job& job, Time lease_end, Pipe& orders, Pipe& outcomes, Pipe& statuses);

  [[noreturn]] void run();

 private:
  Outcome guard();
  Outcome guard_leftovers(int status);
  Outcome stop_all();
  Outcome wind_down();
  bool start_command();
  [[noreturn]] void become_command(pid_t guardian);
  bool await_event(Duration notice);
  [[nodiscard]] bool obey(const Order& order);
  std::optional<int> reap();

  const Job& job_;
  Time lease_end_;
  Pipe& orders_;
  Pipe& outcomes_;
  Pipe& statuses_;
  std::vector<char*> argv_;
  std::vector<char*> envp_;
  Pipe start_gate_ = Pipe::open();  // The command starts once the guardian closes this.
  SignalReader children_;
  FileDescriptor timer_;
  pid_t baton_group_ = getpgrp();
  pid_t command_ = 0;  // This is reset when the command ends, because its id may then be reused.
  bool spares_leftovers_ = false;
  bool has_grace_ = false;
};

}  // namespace baton::cli
