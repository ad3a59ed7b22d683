// What every ZeroMQ socket here needs. Heavy: keep it out of other headers where you can.
#pragma once

#include <array>
#include <zmq.hpp>

#include "common/net/address.h"

namespace baton {

// cppzmq throws on EINTR, even with SA_RESTART.
template <class Call>
auto despite_signals(const Call& call) {
  for (;;) {
    try {
      return call();
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
    }
  }
}

inline bool try_receive(zmq::socket_t& socket, zmq::message_t& message) {
  return despite_signals([&] { return socket.recv(message, zmq::recv_flags::dontwait).has_value(); });
}

inline bool try_send(zmq::socket_t& socket, std::string_view bytes, zmq::send_flags flags = {}) {
  return despite_signals(
      [&] { return socket.send(zmq::buffer(bytes), flags | zmq::send_flags::dontwait).has_value(); });
}

// The default linger would hang shutdown on a peer that is gone.
inline zmq::socket_t make_socket(zmq::context_t& context, zmq::socket_type type) {
  zmq::socket_t socket(context, type);
  socket.set(zmq::sockopt::linger, 0);
  return socket;
}

inline void set_key(zmq::socket_t& socket, int option, const std::array<std::uint8_t, 32>& key) {
  if (zmq_setsockopt(socket.handle(), option, key.data(), key.size()) != 0) throw zmq::error_t();
}

// `address` must be resolved. While there is no connection sends fail, so nothing stale piles up.
inline void connect_to(zmq::socket_t& socket, const Address& address) {
  socket.set(zmq::sockopt::ipv6, address.is_ipv6());
  socket.set(zmq::sockopt::immediate, true);
  socket.set(zmq::sockopt::reconnect_ivl, 20);
  socket.set(zmq::sockopt::reconnect_ivl_max, 100);
  despite_signals([&] { socket.connect(address.endpoint()); });
}

}  // namespace baton
