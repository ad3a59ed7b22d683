#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <list>
#include <mutex>
#include <string>
#include <thread>

#include "tests/support/harness/fd.h"
#include "tests/support/harness/ports.h"

namespace baton::test {

// A TCP relay to a port on 127.0.0.1, which breaks one client's link while others keep theirs.
// Each change has taken effect when its call returns.
class Proxy {
 public:
  explicit Proxy(std::uint16_t target);

  [[nodiscard]] std::string address() const { return ports_.address(); }

  // A partition: connections stay open and nothing passes. As with TCP, it arrives after restore().
  void blackhole() { set(Mode::blackhole); }

  // The same, but only for what the target sends.
  void blackhole_replies() { set(Mode::blackhole_replies); }

  // Closes every connection, losing what was held back, and closes new ones at once.
  void close() { set(Mode::closed); }

  void restore() { set(Mode::open); }

  // Whatever passes takes about this long.
  void slow_down(std::chrono::milliseconds trip) { trip_ = trip; }

 private:
  enum class Mode { open, blackhole, blackhole_replies, closed };

  struct End {
    Fd socket;
    std::string unsent = {};  // Read from the other end.
  };

  struct Link {
    End client;
    End target;
  };

  void set(Mode mode);
  void run(const std::stop_token& stop);
  void wait_for_traffic();
  void accept_link();
  static bool relay(End& from, End& to);

  std::uint16_t target_;
  PortBlock ports_;
  Fd listener_;
  std::mutex mutex_;
  Mode mode_ = Mode::open;
  std::atomic<std::chrono::milliseconds> trip_{};
  std::list<Link> links_;
  std::jthread thread_;
};

}  // namespace baton::test
