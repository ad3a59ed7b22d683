#pragma once

#include "common/base/round_trip.h"

namespace baton::broker {

// How long to wait for one of the arbiter's addresses. It follows the round trips that are measured, and
// doubles after each call that ran out of time.
class Patience {
 public:
  // A new connection takes several round trips, and a write may wait for a disk.
  enum class Call : std::uint8_t { quick, slow };

  [[nodiscard]] Duration for_a(Call call) const { return call == Call::quick ? wait_ : 4 * wait_; }

  void answered(Call call, Duration after) {
    round_trip_.note(call == Call::quick ? after : after / 2);
    wait_ = std::clamp(4 * round_trip_.get(), least, most);
  }

  void ran_out() { wait_ = std::min(2 * wait_, most); }

 private:
  static constexpr Duration least = std::chrono::milliseconds(500);
  static constexpr Duration most = std::chrono::seconds(2);

  RoundTrip round_trip_;
  Duration wait_ = least;
};

}  // namespace baton::broker
