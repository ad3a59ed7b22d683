// Clients may not use up the file descriptors, which the store, the peers and the arbiter also need.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace baton::broker {

// Raises the limit on open files as far as it goes. Returns how many sessions that leaves room for, which
// is few enough that the next client can still connect and be told why it is refused.
std::size_t make_room_for_sessions();

// From now on, a connection to this socket is closed at once if it would take one of the last descriptors.
void keep_descriptors_from(int listener);

// The kernel's number for a socket, which unlike its descriptor is never used again. It is 0 for anything
// else.
std::uint64_t cookie_of(int descriptor);

// These are for TCP, and are 0 for anything else.
std::uint64_t bytes_received_on(int descriptor);
std::uint64_t bytes_unread_on(int descriptor);

// Learns of the TCP connections that libzmq accepts on one port, for as long as it lives.
class AcceptedConnections {
 public:
  struct Accepted {
    int descriptor = -1;
    std::uint64_t cookie = 0;
  };

  explicit AcceptedConnections(std::uint16_t port);
  AcceptedConnections(const AcceptedConnections&) = delete;
  AcceptedConnections& operator=(const AcceptedConnections&) = delete;
  ~AcceptedConnections();

  // Those that have come since the last call.
  [[nodiscard]] std::vector<Accepted> take() const;

 private:
  std::uint16_t port_;
};

}  // namespace baton::broker
