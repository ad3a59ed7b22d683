#pragma once

#include <chrono>
#include <ctime>
#include <map>

#include "broker/base/output.h"

namespace baton::broker {

// Gives each client a share of a turn for its listings and checks, since a few bytes can ask the broker
// to read every holder of a name.
class QueryShares {
 public:
  void begin_turn() {
    by_client_.clear();
    by_connection_.clear();
  }

  // Past its share the query is dropped, and the client asks again.
  void spend(const Route& route, const auto& answer) {
    std::chrono::nanoseconds& by_client = by_client_[route];
    std::chrono::nanoseconds& by_connection = by_connection_[route.connection];
    if (by_client >= share || by_connection >= share_of_relay) return;
    const std::chrono::nanoseconds before = cpu_time();
    answer();
    const std::chrono::nanoseconds spent = cpu_time() - before;
    by_client += spent;
    by_connection += spent;
  }

 private:
  static constexpr std::chrono::milliseconds share{4};
  static constexpr std::chrono::milliseconds share_of_relay = 3 * share;

  // A client is not charged for time that other threads took.
  static std::chrono::nanoseconds cpu_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  std::map<Route, std::chrono::nanoseconds> by_client_;
  std::map<ConnectionId, std::chrono::nanoseconds> by_connection_;
};

}  // namespace baton::broker
