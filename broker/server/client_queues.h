#pragma once

#include <atomic>
#include <memory>
#include <unordered_map>

#include "broker/primary/output.h"
#include "common/sockets.h"

namespace baton::broker {

// Bounds the bytes that wait in libzmq for each client. libzmq itself counts only frames.
class ClientQueues {
 public:
  // Smaller frames are not worth counting, so leases and refusals get through whatever else waits.
  static constexpr std::size_t least_counted = 4096;

  explicit ClientQueues(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  // Says so in the log, once each time that it fills.
  bool is_full(const Route& route);

  // Whether it has had its share of this turn. One request can ask for megabytes.
  [[nodiscard]] bool has_had_turn(const Route& route) const;
  void begin_turn() { ++turn_; }

  // A message that counts until libzmq has written or dropped it.
  zmq::message_t counted(const Route& route, std::string bytes);
  void forget(const Route& route) { queues_.erase(route); }

 private:
  struct Queue {
    std::shared_ptr<std::atomic<std::size_t>> bytes = std::make_shared<std::atomic<std::size_t>>(0);
    std::uint64_t turn = 0;
    std::size_t bytes_in_turn = 0;
    bool reported = false;
  };

  std::size_t most_bytes_;
  std::uint64_t turn_ = 0;
  std::unordered_map<Route, Queue> queues_;
};

}  // namespace baton::broker
