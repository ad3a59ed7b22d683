#include "bench/peers/server.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <filesystem>

#include "bench/interrupt.h"
#include "bench/peers/peers.h"
#include "tests/support/harness/ports.h"

namespace baton::bench {

std::string program_beside_this(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

void await_ready(const test::Process& server, const std::function<bool()>& is_ready,
                 const std::string& if_missing) {
  const auto settled = [&] {
    throw_if_interrupted();
    return !server.running() || is_ready();
  };
  const bool in_time = test::eventually(settled, std::chrono::minutes(1));
  const std::optional<int> code = server.exit_code();
  if (code == could_not_start) throw Missing(if_missing);
  if (in_time && !code) return;
  throw std::runtime_error(fmt::format("the server {}. It wrote:\n{}{}",
                                       code ? fmt::format("exited with {}", *code) : "is still not ready",
                                       server.out(), server.err()));
}

void await_listening(const test::Process& server, std::uint16_t port, const std::string& if_missing) {
  const auto listens = [&] { return static_cast<bool>(test::connect_to(port)); };
  await_ready(server, listens, if_missing);
}

test::Fd dial(std::uint16_t port) {
  test::Fd socket = test::connect_to(port);
  if (!socket) test::throw_errno("connect");
  send_at_once(socket);
  return socket;
}

void send_at_once(const test::Fd& socket) {
  const int on = 1;
  if (setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0)
    test::throw_errno("TCP_NODELAY");
}

}  // namespace baton::bench
