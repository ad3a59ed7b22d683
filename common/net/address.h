#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace baton {

inline constexpr std::uint16_t default_port = 7411;

// A TCP host and port, or the path of a Unix socket.
struct Address {
  std::string host;
  std::uint16_t port = 0;
  std::string path;

  // Reads host:port, a bare host, [v6]:port, tcp://... or ipc://... Throws std::invalid_argument.
  static Address parse(std::string_view text, std::uint16_t usual_port = default_port);

  [[nodiscard]] bool is_ipc() const { return !path.empty(); }
  [[nodiscard]] bool is_ipv6() const { return host.find(':') != std::string::npos; }
  [[nodiscard]] bool needs_lookup() const;
  [[nodiscard]] bool is_loopback() const;  // Of a resolved address.

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string endpoint() const;  // As libzmq wants it.

  // The numeric addresses behind this one, IPv4 first. May block. Throws std::runtime_error.
  // libzmq's own lookup would block its I/O thread, and use only the first answer.
  [[nodiscard]] std::vector<Address> resolve() const;

  bool operator==(const Address&) const = default;
};

}  // namespace baton
