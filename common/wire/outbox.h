#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "common/base/backoff.h"
#include "common/base/limits.h"

namespace baton {

// How long an item may go unacknowledged before everything from it on is sent again.
inline constexpr Duration resend_interval = std::chrono::milliseconds(250);

// The pauses before repeats. They start to grow with the third.
struct Pace {
  Duration first = resend_interval;
  Duration longest = std::chrono::seconds(2);
  std::uint64_t seed = 0;
};

// The sending half of an ordered, exactly-once stream. Items are numbered from 1, and kept until
// acknowledged. The receiver takes only the next number, so a repeat has no effect.
template <class Item, class Moment = Time>
class Outbox {
 public:
  void set_pace(Pace pace) { pace_ = pace; }
  void push(Item&& item) { items_.push_back(std::move(item)); }

  [[nodiscard]] std::uint64_t acknowledged() const { return acknowledged_; }
  [[nodiscard]] std::size_t size() const { return items_.size() - first_; }

  // A receiver may wait for the first repeat to acknowledge. After the second it is not reading, and so gets
  // only a frame's worth at a time.
  [[nodiscard]] bool is_stalled() const { return repeats_ >= 2; }
  [[nodiscard]] bool can_send() const {
    return sent_ < std::min(size(), is_stalled() ? limits::items_per_frame : limits::items_in_flight);
  }
  [[nodiscard]] Moment resend_at() const { return resend_at_; }

  // Copies a frame's worth of unsent items, and returns the number of the first, or 0 for none.
  std::uint64_t send(std::vector<Item>& into, Moment now) {
    if (!can_send()) return 0;
    const std::size_t from = sent_;
    for (std::size_t weight = 0; can_send() && weight < limits::items_per_frame;)
      weight += weight_of(*at(sent_++));
    into.assign(at(from), at(sent_));
    resend_at_ = std::min(
        resend_at_, now + backoff(pace_.first, repeats_ - std::min(repeats_, 1U), pace_.longest, pace_.seed));
    return acknowledged_ + from + 1;
  }

  // Those that are still kept, up to that number.
  [[nodiscard]] std::span<const Item> up_to(std::uint64_t number) const {
    return std::span(items_).subspan(
        first_, std::min<std::uint64_t>(number - std::min(number, acknowledged_), size()));
  }

  void acknowledge(std::uint64_t number, Moment now) {
    if (number <= acknowledged_) {
      if (!is_stalled()) return;
      repeats_ = 1;  // The receiver is alive after all.
      resend_at_ = std::min(resend_at_, now + pace_.first);
      return;
    }
    repeats_ = 0;
    const std::size_t count = std::min<std::uint64_t>(number - acknowledged_, size());
    first_ += count;
    if (first_ >= size()) {
      items_.erase(items_.begin(), at(0));
      first_ = 0;
      if (items_.capacity() > limits::items_in_flight) items_.shrink_to_fit();
    }
    acknowledged_ += count;
    sent_ -= std::min(sent_, count);
    resend_at_ = sent_ == 0 ? Moment::max() : now + pace_.first;
  }

  void repeat_if_due(Moment now) {
    if (resend_at_ > now) return;
    const unsigned repeats = repeats_ + 1;
    rewind();
    repeats_ = repeats;
  }

  // Starts again at the first item that is unacknowledged, as for a new connection.
  void rewind() {
    sent_ = repeats_ = 0;
    resend_at_ = Moment::max();
  }

 private:
  auto at(std::size_t index) { return items_.begin() + static_cast<std::ptrdiff_t>(first_ + index); }

  std::vector<Item> items_;
  std::size_t first_ = 0;  // Those before it are acknowledged, and are erased once they are half.
  std::uint64_t acknowledged_ = 0;
  std::size_t sent_ = 0;
  unsigned repeats_ = 0;  // Since the last acknowledgement.
  Pace pace_;
  Moment resend_at_ = Moment::max();
};

}  // namespace baton
