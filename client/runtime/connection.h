#pragma once

#include <sys/epoll.h>

#include <functional>
#include <memory>

#include "common/net/address.h"
#include "common/net/keys.h"

namespace baton::detail {

// Where a connection's descriptor is watched, and the bit that then stands for it.
struct Poller {
  int epoll = -1;
  std::uint64_t bit = 0;

  void control(int operation, int fd, std::uint32_t events = EPOLLIN) const {
    epoll_event event{.events = events, .data = {.u64 = bit}};
    epoll_ctl(epoll, operation, fd, &event);
  }
};

enum class KeyTrouble : std::uint8_t { none, missing, unknown, suspected };

// A DEALER to one numeric address. It never blocks, and connects again by itself.
class Connection {
 public:
  using Receiver = std::function<void(std::string_view)>;

  virtual ~Connection() = default;

  // Fails while there is no connection, so that nothing stale piles up.
  virtual bool send(std::string_view message) = 0;

  // Call it when the poller reports its bit.
  virtual void receive(const Receiver& receiver) = 0;

  // Whether the last connection is known to have closed or been refused.
  [[nodiscard]] virtual bool is_down() const { return false; }

  // What the last handshake showed.
  [[nodiscard]] virtual KeyTrouble key_trouble() const = 0;
};

// May return null.
using Connector = std::function<std::unique_ptr<Connection>(const Address&, Poller)>;

// Leaves the cryptography to libzmq.
Connector curve_connector(Credentials credentials);

// Speaks ZeroMQ's wire protocol on the caller's thread. Through libzmq each message would wake an I/O
// thread on its way out and again on its way in, which is half of what a lock costs.
std::unique_ptr<Connection> make_plain_connection(const Address& address, Poller poller);

}  // namespace baton::detail
