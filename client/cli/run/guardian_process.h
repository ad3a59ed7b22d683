// The guardian's own side. See guardian.h.
#pragma once

#include "client/cli/run/guardian.h"

namespace baton::cli {

// From baton to the guardian. The end of the pipe means that baton has died, and counts as `stop`.
struct Order {
  enum class Kind {
    move_lease_end,
    signal,
    signal_if_apart,  // baton's process group had it already, so only a command that left needs it.
    spare_rest,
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
  Outcome guard_rest(int status);
  Outcome stop_all();
  bool start_command();
  [[noreturn]] void become_command(pid_t guardian);
  bool await_event();
  [[nodiscard]] bool obey(const Order& order);
  std::optional<int> reap();
  [[nodiscard]] Time term_time() const { return lease_end_ - job_.notice.term; }

  const Job& job_;
  Time lease_end_;
  Pipe& orders_;
  Pipe& outcomes_;
  Pipe& statuses_;
  std::vector<char*> argv_;
  std::vector<char*> envp_;
  Pipe gate_ = Pipe::open();
  SignalReader children_;
  FileDescriptor timer_;
  pid_t baton_group_ = getpgrp();
  pid_t command_ = 0;  // 0 again once it has ended, since another process may then get its id.
  bool spares_rest_ = false;
};

}  // namespace baton::cli
