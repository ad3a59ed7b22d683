#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "broker/base/group_time.h"
#include "common/base/limits.h"

namespace baton::broker {

// How long an acknowledgement or a Queued event waits for a frame to share. Most never need their own.
inline constexpr Duration reply_delay = std::chrono::milliseconds(10);

// The receiving end of a session's numbered requests. Only the next number is taken, so a repeat has no
// effect.
class RequestStream {
 public:
  [[nodiscard]] bool is_next(std::uint64_t number) const { return number == applied_ + 1; }
  void count_applied() { ++applied_; }

  // Whether a good part of a long list has come since this last returned true. It is never true past the
  // longest list that is allowed.
  bool take_progress() {
    if (std::exchange(is_excused_, false)) return true;
    if (applied_ - credited_ < limits::items_in_flight / 2 || applied_ > limits::claims_per_session)
      return false;
    credited_ = applied_;
    return true;
  }

  // The broker itself has held the list up. That counts as progress once.
  void excuse() { is_excused_ = is_excused_ || !std::exchange(was_excused_, true); }

  // Repeats are acknowledged too, since the last acknowledgement may have been lost.
  void acknowledge_soon(GroupTime now) { acknowledge_at_ = std::min(acknowledge_at_, now + reply_delay); }
  void cancel_acknowledgement() { acknowledge_at_ = group_never; }
  [[nodiscard]] GroupTime acknowledge_at() const { return acknowledge_at_; }
  [[nodiscard]] bool must_acknowledge(GroupTime now) const {
    return acknowledge_at_ <= now || applied_ - acknowledged_ >= limits::items_per_frame;
  }

  std::uint64_t take_acknowledgement() {
    acknowledge_at_ = group_never;
    return acknowledged_ = applied_;
  }

 private:
  std::uint64_t applied_ = 0;
  std::uint64_t acknowledged_ = 0;
  std::uint64_t credited_ = 0;
  GroupTime acknowledge_at_ = group_never;
  bool is_excused_ = false;
  bool was_excused_ = false;
};

}  // namespace baton::broker
