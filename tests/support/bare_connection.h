#pragma once

#include <sys/socket.h>

#include <stdexcept>

#include "client/core/zmtp.h"
#include "tests/support/harness/fd.h"
#include "tests/support/harness/ports.h"

namespace baton::test {

// A TCP connection on which ZMTP's handshake is over. libzmq hangs up on a message that comes sooner.
inline Fd open_bare_connection(std::uint16_t port) {
  Fd connection = connect_to(port);
  const std::string opening = client::zmtp::opening();
  if (send(connection.get(), opening.data(), opening.size(), MSG_NOSIGNAL) != std::ssize(opening))
    throw std::runtime_error("the handshake could not be sent");
  client::zmtp::Reader reader;
  for (std::string_view message; !reader.is_open(); reader.next(message)) {
    const std::span<char> room = reader.room();
    const ssize_t count = recv(connection.get(), room.data(), room.size(), 0);
    if (count <= 0) throw std::runtime_error("the broker hung up during the handshake");
    reader.filled(static_cast<std::size_t>(count));
  }
  const timeval limit{.tv_sec = 1};  // A sender with a full window may not hear of a close for minutes.
  setsockopt(connection.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  return connection;
}

}  // namespace baton::test
