#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/net/sockets.h"
#include "common/system/random.h"
#include "common/wire/messages.h"

namespace baton::bench {

// A session that speaks the protocol directly. It needs no thread and remembers no holds, so that what is
// measured is the broker. A loss, a silence or any refusal but a deadlock throws.
class RawSession {
 public:
  struct Heard {
    std::size_t grants = 0;
    std::size_t queued = 0;
    std::size_t deadlocks = 0;
    wire::Id last_granted = 0;
  };

  // Returns once it is open.
  explicit RawSession(const std::string& address);

  [[nodiscard]] const Heard& heard() const { return heard_; }

  // Sends one frame, with a heartbeat so that it is answered at once, and waits for the answer.
  void exchange(std::vector<wire::Request> requests);
  void exchange_many(std::size_t count, const std::function<wire::Request()>& next);  // In full frames.
  void poll_until(const char* what, const std::function<bool()>& condition);          // With empty frames.

  // Does not wait.
  void leave();

 private:
  void receive();
  void take(const wire::Events& frame);

  zmq::context_t context_;
  zmq::socket_t socket_ = make_socket(context_, zmq::socket_type::dealer);
  Secret secret_ = random_secret();
  wire::Opened opened_;
  std::uint64_t sent_ = 0;
  std::uint64_t applied_ = 0;
  std::uint64_t events_ = 0;
  wire::Stamp heartbeat_{};  // The last that was sent.
  wire::Stamp lease_{};      // The last that was acknowledged.
  Heard heard_;
};

}  // namespace baton::bench
