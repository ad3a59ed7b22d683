#include "bench/peers/server.h"

#include <fmt/core.h>

#include "bench/peers/peers.h"
#include "tests/support/harness/ports.h"

namespace baton::bench {

void await_listening(const test::Process& server, std::uint16_t port, const std::string& if_missing) {
  constexpr int could_not_start = 127;
  test::await("the server to listen", [&] { return !server.running() || test::connect_to(port); });
  const std::optional<int> code = server.exit_code();
  if (code == could_not_start) throw Missing(if_missing);
  if (code) {
    throw std::runtime_error(
        fmt::format("the server exited with {}. It wrote:\n{}{}", *code, server.out(), server.err()));
  }
}

}  // namespace baton::bench
