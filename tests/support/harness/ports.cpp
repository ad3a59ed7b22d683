#include "tests/support/harness/ports.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <random>
#include <stdexcept>

namespace baton::test {
namespace {

// Below Linux's ephemeral range, where any outgoing connection could take a stopped server's port.
constexpr int lowest_port = 20000;
constexpr int block_count = 3000;

sockaddr_in loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

template <class Address>
bool bind_to(const Fd& socket, const Address& address) {
  return bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

// An abstract socket's name has the same scope as a port, and leaves nothing behind after a crash.
Fd claim(int first_port) {
  sockaddr_un address{.sun_family = AF_UNIX};
  ("baton-ports-" + std::to_string(first_port)).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  Fd claimed(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  return bind_to(claimed, address) ? std::move(claimed) : Fd();
}

Fd bound_to(std::uint16_t port) {
  Fd bound(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int on = 1;
  setsockopt(bound.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  return bind_to(bound, loopback(port)) ? std::move(bound) : Fd();
}

}  // namespace

PortBlock::PortBlock() {
  const int start = static_cast<int>(std::random_device()() % block_count);
  for (int tried = 0; tried < block_count; ++tried) {
    first_ = lowest_port + (start + tried) % block_count * size;
    claim_ = claim(first_);
    bool free = static_cast<bool>(claim_);
    for (int index = 0; free && index < size; ++index) free = static_cast<bool>(bound_to(port(index)));
    if (free) return;
  }
  throw std::runtime_error("no block of free ports on 127.0.0.1");
}

Fd listen_on(std::uint16_t port) {
  Fd listener = bound_to(port);
  return listener && listen(listener.get(), SOMAXCONN) == 0 ? std::move(listener) : Fd();
}

Fd connect_to(std::uint16_t port) {
  Fd connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address = loopback(port);
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return {};
  return connection;
}

}  // namespace baton::test
