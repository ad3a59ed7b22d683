#pragma once

#include <chrono>
#include <list>
#include <random>
#include <thread>

#include "tests/support/harness/ports.h"

namespace baton::test {

// Stands in for a server that is far away. Whatever passes, either way, arrives after half the round trip
// and up to a fifth of that again. A new connection first costs a round trip, as TCP's handshake would.
class Distance {
 public:
  // It forwards the target's port and the two after it, as a member of a group needs.
  Distance(std::uint16_t target, std::chrono::milliseconds round_trip);

  [[nodiscard]] std::string address() const { return ports_.address(); }

 private:
  using Clock = std::chrono::steady_clock;

  struct Parcel {
    Clock::time_point due;
    std::string bytes;  // None, for the end of the stream.
  };

  struct Direction {
    std::list<Parcel> parcels;
    Clock::time_point not_before;
    bool has_ended = false;
  };

  struct Crossing {
    Fd near;
    Fd far;
    Direction out;
    Direction back;
  };

  void run(const std::stop_token& stop);
  bool carry(const Fd& from, const Fd& to, Direction& direction);

  std::uint16_t target_;
  std::chrono::microseconds one_way_;
  PortBlock ports_;
  std::vector<Fd> listeners_;
  std::list<Crossing> crossings_;
  std::minstd_rand jitter_{target_};
  std::jthread thread_;
};

}  // namespace baton::test
