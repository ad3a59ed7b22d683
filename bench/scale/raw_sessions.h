#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/system/random.h"
#include "common/wire/messages.h"

namespace baton::bench {

// Sessions that speak the protocol directly, each on a TCP connection of its own. They need no threads and
// remember no holds, so that what is measured is the broker. A loss, a silence or any refusal but a deadlock
// throws.
class RawSessions {
 public:
  struct Session {
    Secret secret = random_secret();
    wire::Opened opened;
    std::uint64_t requests = 0;  // Sent.
    std::uint64_t applied = 0;   // Of those.
    std::uint64_t events = 0;    // Taken.
    wire::Stamp heartbeat{};     // The last that was sent.
    wire::Stamp lease{};         // The last that was acknowledged.
    std::size_t grants = 0;
    std::size_t queued = 0;
    std::size_t deadlocks = 0;
    wire::Id last_granted = 0;
    wire::ClientFrame last_frame;
  };

  // Returns once all are open.
  RawSessions(const std::string& address, std::size_t count);
  ~RawSessions();

  const Session& operator[](std::size_t index) const { return sessions_[index]; }

  // One frame, with a heartbeat so that it is answered at once.
  void send(std::size_t index, std::vector<wire::Request> requests);
  void await_answer(std::size_t index);

  // Both, for the first session.
  void exchange(std::vector<wire::Request> requests);
  void exchange_many(std::size_t count, const std::function<wire::Request()>& next);  // In full frames.
  void poll_until(const char* what, const std::function<bool()>& condition);          // With empty frames.

  // Does not wait.
  void leave(std::size_t index);

 private:
  struct Socket;

  void send_last_frame(std::size_t index);
  void send_frame(std::size_t index, const wire::ClientFrame& frame);
  void receive();

  std::unique_ptr<Socket> socket_;
  std::vector<Session> sessions_;
};

}  // namespace baton::bench
