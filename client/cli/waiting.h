// Connects to the broker and waits for a lock, for `run`, `flock` and `acquire`. A signal ends the wait.
#pragma once

#include <baton/client.h>

#include <functional>

#include "client/cli/arguments.h"

namespace baton::cli {

class Waiter {
 public:
  explicit Waiter(const Arguments& arguments);

  Client& client() { return client_; }

  // Connects, then calls `acquire` with the options to use. Throws Interrupted after a signal, even if
  // the lock was granted. Leaves the ending signals and SIGPIPE blocked.
  void wait(const std::function<void(const AcquireOptions&)>& acquire);

 private:
  const Arguments& arguments_;
  Client client_;
};

}  // namespace baton::cli
