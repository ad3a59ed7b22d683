#include <fmt/core.h>

#include "bench/scale/instruments.h"
#include "bench/scale/raw_session.h"
#include "bench/scale/scale.h"
#include "common/base/limits.h"

namespace baton::bench {
namespace {

// A broker, and a session that takes names of 24 bytes that were never used before.
class Hoard {
 public:
  void grow_to(std::size_t holds) {
    session_.exchange_many(holds - holds_, [this] { return acquire(); });
    holds_ = holds;
    require(session_.heard().grants == last_id_, "a free lock was not granted");
  }

  void cycle() { static_cast<void>(client_.acquire(fmt::format("once-{:019}", ++cycles_))); }

  void cycle_batch() {
    std::vector<wire::Request> frame;
    frame.reserve(limits::items_per_frame);
    while (frame.size() < limits::items_per_frame) {
      frame.emplace_back(acquire());
      frame.emplace_back(wire::Release{last_id_});
    }
    session_.exchange(std::move(frame));
  }

  void list() { require(client_.list("lock-").size() == holds_, "the listing is not what is held"); }

  void leave() {
    session_.leave();
    await_nothing_held(client_);
  }

  LoneBroker broker;

 private:
  wire::Acquire acquire() {
    ++last_id_;
    return {last_id_, {fmt::format("lock-{:019}", last_id_)}};
  }

  RawSession session_{broker.address()};
  Client client_ = broker.client();
  wire::Id last_id_ = 0;
  std::size_t holds_ = 0;
  std::size_t cycles_ = 0;
};

}  // namespace

Figures measure_holds(const ScaleSize& size) {
  const std::size_t many = size.holds;
  const std::size_t fewer = std::max<std::size_t>(many / 10, 1);
  Hoard small;
  Hoard large;
  small.grow_to(fewer);
  const double empty = resident_bytes(large.broker.pid());
  const double growing = longest_stall(large.broker.client(), [&] { large.grow_to(many); });
  const double each = (resident_bytes(large.broker.pid()) - empty) / static_cast<double>(many);
  const auto cycle = [](Hoard& hoard) { return [&hoard] { hoard.cycle(); }; };
  const auto batch = [](Hoard& hoard) { return [&hoard] { hoard.cycle_batch(); }; };
  const auto against = fmt::format("with {} holds, against {}", many, fewer);
  return {
      {fmt::format("memory for each of {} holds with 24-byte names", many), each, "bytes", 300},
      {"a cycle " + against, slowdown(size.span, cycle(small), cycle(large)), "times", slowdown_limit},
      {"128 cycles in a frame " + against, slowdown(size.span, batch(small), batch(large)), "times",
       slowdown_limit},
      {fmt::format("stall while the table grows to {} holds", many), growing, "ms", stall_limit},
      {"stall while they are listed", longest_stall(large.broker.client(), [&] { large.list(); }), "ms",
       stall_limit},
      {fmt::format("stall while a session with {} holds ends", fewer),
       longest_stall(small.broker.client(), [&] { small.leave(); }), "ms", stall_limit},
      {fmt::format("stall while a session with {} holds ends", many),
       longest_stall(large.broker.client(), [&] { large.leave(); }), "ms", stall_limit},
  };
}

}  // namespace baton::bench
