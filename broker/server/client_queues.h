#pragma once

#include <atomic>
#include <memory>
#include <unordered_map>

#include "broker/base/output.h"
#include "common/net/sockets.h"

namespace baton::broker {

// Bounds the bytes that wait in libzmq for each client. libzmq itself counts only frames.
class ClientQueues {
 public:
  // Smaller frames are not worth counting, so leases and refusals get through whatever else waits.
  static constexpr std::size_t least_counted = 4096;

  explicit ClientQueues(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  // Says so in the log, once each time that it fills.
  bool is_full(const ConnectionId& connection);

  // A message that counts until libzmq has written or dropped it.
  zmq::message_t counted(const ConnectionId& connection, std::string bytes);
  void forget(const ConnectionId& connection) { queues_.erase(connection); }

 private:
  struct Queue {
    std::shared_ptr<std::atomic<std::size_t>> bytes = std::make_shared<std::atomic<std::size_t>>(0);
    bool reported = false;
  };

  std::size_t most_bytes_;
  std::unordered_map<ConnectionId, Queue> queues_;
};

}  // namespace baton::broker
