#include <fmt/core.h>

#include <deque>

#include "bench/scale/instruments.h"
#include "bench/scale/raw_session.h"
#include "bench/scale/scale.h"

namespace baton::bench {
namespace {

// A broker with one name, whose queue keeps its length. Each call is one round trip.
class Line {
 public:
  explicit Line(std::size_t waits) {
    session_.exchange_many(waits + 1, [this] { return acquire(ids_.emplace_back()); });
    session_.poll_until("the waits to queue", [&] { return session_.heard().queued >= waits; });
  }

  void hand_over(std::size_t count) {
    std::vector<wire::Request> frame;
    frame.reserve(2 * count);
    while (frame.size() < 2 * count) {
      frame.emplace_back(wire::Release{ids_.front()});
      frame.emplace_back(acquire(ids_.emplace_back()));
      ids_.pop_front();
    }
    const std::size_t grants = session_.heard().grants + count;
    session_.exchange(std::move(frame));
    session_.poll_until("a hand-over", [&] { return session_.heard().grants >= grants; });
    require(session_.heard().last_granted == ids_.front(), "a lock did not pass to its oldest wait");
  }

  // From all over the queue, so the order of the ids is lost.
  void cancel(std::size_t count) {
    constexpr std::size_t stride = 7919;
    std::vector<wire::Request> frame;
    frame.reserve(2 * count);
    while (frame.size() < 2 * count) {
      wire::Id& id = ids_[1 + last_id_ * stride % (ids_.size() - 1)];
      frame.emplace_back(wire::Cancel{id});
      frame.emplace_back(acquire(id));
    }
    session_.exchange(std::move(frame));
  }

 private:
  wire::Acquire acquire(wire::Id& id) {
    id = ++last_id_;
    return {id, {.name = "wanted", .owner = id}};
  }

  LoneBroker broker_;
  RawSession session_{broker_.address()};
  std::deque<wire::Id> ids_;  // The hold, then the waits.
  wire::Id last_id_ = 0;
};

}  // namespace

Figures measure_waits(const ScaleSize& size) {
  constexpr std::size_t few = 10;
  const std::size_t many = std::max(size.holds / 10, few);
  Line small(few);
  Line large(many);
  const auto compare = [&](std::string_view what, void (Line::*step)(std::size_t), std::size_t count) {
    return Figure{fmt::format("{} with {} waits, against {}", what, many, few),
                  slowdown(
                      size.span, [&] { (small.*step)(count); }, [&] { (large.*step)(count); }),
                  "times", slowdown_limit};
  };
  return {compare("a hand-over", &Line::hand_over, 1),
          compare("128 hand-overs in a frame", &Line::hand_over, 128), compare("a cancel", &Line::cancel, 1),
          compare("128 cancels in a frame", &Line::cancel, 128)};
}

}  // namespace baton::bench
