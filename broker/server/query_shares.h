#pragma once

#include <chrono>
#include <ctime>
#include <map>

#include "broker/base/output.h"

namespace baton::broker {

// Gives each connection a share of a turn for its listings and checks, since a few bytes can ask the broker
// to read every holder of a name.
class QueryShares {
 public:
  void begin_turn() { spent_.clear(); }

  // Past its share the query is dropped, and the client asks again.
  void spend(const Route& route, const auto& answer) {
    std::chrono::nanoseconds& spent = spent_[route];
    if (spent >= share) return;
    const std::chrono::nanoseconds before = cpu_time();
    answer();
    spent += cpu_time() - before;
  }

 private:
  static constexpr std::chrono::milliseconds share{4};

  // A client is not charged for time that other threads took.
  static std::chrono::nanoseconds cpu_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  std::map<Route, std::chrono::nanoseconds> spent_;
};

}  // namespace baton::broker
