#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "broker/server/descriptors.h"
#include "common/base/time.h"
#include "common/net/address.h"

namespace baton::broker {

// Cuts a TCP connection that keeps sending and completes no message. libzmq limits each part of a message but
// not their number, and shows none of it until the end. So this compares the kernel's count of the bytes that
// have come with the messages that have.
class MessageGuard {
 public:
  // Make it before the address is listened on.
  MessageGuard(const Address& address, std::size_t most_bytes)
      : accepted_(address.port), most_bytes_(most_bytes) {}

  // Call these while reading the socket.
  void note_message(int descriptor);
  void note_drained() { ++drains_; }

  void look(Time now);
  [[nodiscard]] Time deadline() const { return next_look_; }

 private:
  struct Watched {
    std::uint64_t cookie = 0;
    std::uint64_t counted_from = 0;  // The bytes that it had sent when it was last known to be innocent.
    bool has_message = false;
  };

  struct Suspect {
    int descriptor = -1;
    std::uint64_t cookie = 0;
    std::uint64_t drains = 0;
    std::uint64_t messages = 0;
  };

  void examine(int descriptor);
  bool judge(const Suspect& suspect);

  AcceptedConnections accepted_;
  std::size_t most_bytes_;
  std::unordered_map<int, Watched> watched_;
  std::vector<int> round_;  // Those that this round has yet to examine.
  std::vector<Suspect> suspects_;
  std::uint64_t drains_ = 0;
  std::uint64_t messages_ = 0;
  Time next_look_;
};

}  // namespace baton::broker
