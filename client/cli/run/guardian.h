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
#include "common/time.h"

namespace baton::cli {

// How long before the end of the lease each signal is sent.
struct Notice {
  Duration term;
  Duration kill;

  // When to follow a TERM that is sent now with KILL.
  [[nodiscard]] Time kill_time(Time lease_end) const {
    return std::min(BootClock::now() + term, lease_end) - kill;
  }
};

struct Job {
  // What becomes of the descendants of a command that ends by itself.
  enum class Rest { stop, spare, guard };

  std::vector<std::string> command;
  std::vector<std::string> environment;
  Notice notice;
  Rest rest = Rest::stop;
  std::vector<int> closed_for_rest = {};  // Descriptors that the guardian closes before it guards the rest.
};

// Whatever the kind, the command and its descendants are gone, unless they were to be spared.
struct Outcome {
  enum class Kind {
    ended,            // `detail` is the command's wait status.
    ended_with_rest,  // The same, and it left descendants that had to be stopped.
    not_started,      // `detail` is an errno value.
    stopped,          // By order, or because the lease was about to end.
    unguarded,        // Stopped because the guardian was killed.
  };
  Kind kind = Kind::unguarded;
  int detail = 0;
};

// baton's side. SIGCHLD and SIGPIPE must be blocked.
class Guardian {
 public:
  // Forks the guardian, which starts the command.
  Guardian(const Job& job, Time lease_end);

  // The lease is known to end between these times. That can be earlier than before: in majority mode, a
  // broker can take its vote away.
  void follow_lease(Time earliest, Time latest);
  void forward(Signal signal) const;

  // Any thread may call this.
  void stop_command() const;

  // With Job::Rest::guard: the wait status of a command that has left descendants, given once. They are then
  // guarded until they have ended, or until spare_rest(). status_fd() is readable when the status is in.
  [[nodiscard]] std::optional<int> status_before_rest() const;
  [[nodiscard]] int status_fd() const { return statuses_.reader.get(); }
  void spare_rest() const;

  // Empty while the guardian runs. Call it after each SIGCHLD.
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
