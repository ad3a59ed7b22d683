// The guardian is a child of baton and the parent of the command. It knows when the lease ends, and
// stops the command and its descendants before then with no help from baton, which may be dead or frozen.
//
//   baton (owns the Client) ── orders ──▶ guardian ── signals ──▶ command ──▶ descendants
#pragma once

#include <sys/types.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/pipe.h"
#include "client/cli/signals.h"
#include "common/base/time.h"

namespace baton::cli {

// How long before the end of the lease each signal is sent.
struct Notice {
  Duration term;
  Duration kill;

  // Returns the time for KILL, if TERM is sent now.
  [[nodiscard]] Time kill_time(Time lease_end) const {
    return std::min(BootClock::now() + term, lease_end) - kill;
  }
};

struct Job {
  // Leftovers are the descendants that still run when the command has ended by itself.
  enum class Leftovers { stop, spare, guard };

  std::vector<std::string> command;
  std::vector<std::string> environment;
  Notice notice;
  Leftovers leftovers = Leftovers::stop;
  std::vector<int> close_after_command = {};  // The guardian closes these descriptors when the command ends.
};

// How the job ended. The command and its descendants are always gone by then, except for spared leftovers.
struct Outcome {
  enum class Kind {
    ended,                 // `detail` is the command's wait status.
    ended_with_leftovers,  // The same, and it left descendants that had to be stopped.
    not_started,           // `detail` is an errno value.
    stopped,               // baton asked for the stop, or the lease was about to end.
    unguarded,             // The guardian was killed, so baton stopped the command.
  };
  Kind kind = Kind::unguarded;
  int detail = 0;
};

// baton controls the guardian process through this class. SIGCHLD and SIGPIPE must be blocked.
class Guardian {
 public:
  // Forks the guardian, which starts the command.
  Guardian(const Job& job, Time lease_end);

  // The lease is known to end between these times. That can be earlier than before: in majority mode, a
  // broker can take its vote away.
  void follow_lease(Time earliest, Time latest);
  void forward(Signal signal) const;

  // Any thread may call these. The second sends TERM now, but KILL only at the end of the lease.
  void stop_command() const;
  void wind_down_command() const;

  // With Job::Leftovers::guard, returns the command's wait status once, if the command has ended and has
  // leftovers. status_fd() becomes readable at that moment. The leftovers are then guarded until they end,
  // or until spare_leftovers().
  [[nodiscard]] std::optional<int> command_status() const;
  [[nodiscard]] int status_fd() const { return statuses_.reader.get(); }
  void spare_leftovers() const;

  // Returns nothing while the guardian runs. Call it after each SIGCHLD.
  std::optional<Outcome> outcome();

 private:
  Pipe orders_ = Pipe::open();
  Pipe outcomes_ = Pipe::open();
  Pipe statuses_ = Pipe::open();
  Notice notice_;
  Time lease_end_;
  pid_t pid_ = 0;
};

}  // namespace baton::cli
