#pragma once

#include <deque>
#include <map>
#include <optional>

#include "broker/base/access.h"
#include "broker/base/output.h"

namespace baton::broker {

// Decides which frames a turn of the loop takes up. Heartbeats, releases and lists of holds are taken at
// once. New work gets a share of each turn, and what exceeds it waits here, where the clients take turns.
// So an overloaded broker grants slowly, but its holders keep their locks.
class Triage {
 public:
  struct Work {
    Route route;
    wire::ClientFrame frame;
    const Access* access = nullptr;
    std::size_t bytes = 0;
  };

  void begin_turn() {
    share_left_ = share;
    taken_at_once_ = 0;
  }

  // How many frames to read for the next turn. A few connections that flood are so held back by libzmq's
  // queues and lose nothing, while all others' frames are still read as fast as they come.
  [[nodiscard]] std::size_t appetite() const {
    return has_work() ? 8 * turns_.size() + 2 * taken_at_once_ : SIZE_MAX;
  }

  // Whether to handle the frame now. If not, give it to defer().
  bool takes_now(const Route& route, const wire::ClientFrame& frame);

  // Drops the frame if too much is waiting, since its client will repeat it. Returns its heartbeat, if it has
  // one, as a frame to handle now.
  std::optional<wire::ClientFrame> defer(Work work);

  // The next frame that has waited, for as long as the turn has a share left.
  std::optional<Work> next();

  [[nodiscard]] bool has_work() const { return !turns_.empty(); }

 private:
  static constexpr std::ptrdiff_t share = 2048;  // In acquires, which is a few milliseconds.

  struct Backlog {
    std::deque<Work> frames;
    std::size_t bytes = 0;
  };

  std::map<Route, Backlog> backlogs_;
  std::map<ConnectionId, std::size_t> bytes_by_connection_;
  std::deque<Route> turns_;
  std::size_t bytes_ = 0;
  std::size_t taken_at_once_ = 0;
  std::ptrdiff_t share_left_ = share;
};

}  // namespace baton::broker
