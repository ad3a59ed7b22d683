#pragma once

#include <string>
#include <vector>

#include "bench/scoreboard.h"
#include "bench/workers.h"

namespace baton::bench {

// Processes that use a pair while it is tried: a holder that must keep its locks, and workers that take
// turns on one more. They fail on a lost hold, on two holders, and on a token that does not rise.
class LiveClients {
 public:
  // Returns once the holder has all its `holds`, and turns are being taken.
  LiveClients(const std::vector<std::string>& brokers, std::size_t takers, std::size_t holds);

  Workers& workers() { return workers_; }

  // When a worker first got a grant of a later epoch, or `never`.
  [[nodiscard]] Time new_epoch_granted_at() const { return shared_[0].new_epoch_granted_at; }

  // Waits for further turns, and for the primary to confirm the holder's locks.
  void finish();

 private:
  struct Shared {
    std::atomic<std::size_t> held;
    std::atomic<std::uint64_t> last_token;
    std::atomic<Time> new_epoch_granted_at{never};
    std::atomic<bool> stopping;
  };

  void hold(const std::vector<std::string>& brokers, std::size_t holds) const;
  void take_turns(const std::vector<std::string>& brokers, std::size_t taker);
  void note_grant(std::uint64_t token) const;

  SharedArray<Shared> shared_{1};
  Scoreboard board_;
  Workers workers_;
};

}  // namespace baton::bench
