// A connection to counter.py.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace fault_worker {

class Counter {
 public:
  explicit Counter(const std::string& path) : socket_(socket(AF_UNIX, SOCK_SEQPACKET, 0)) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      close(socket_);
      throw std::runtime_error("cannot reach the counter at " + path);
    }
  }
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;
  ~Counter() { close(socket_); }

  // The counter's value, or nothing if the token was refused.
  std::optional<std::uint64_t> ask(const std::string& request) {
    std::array<char, 32> reply{};
    if (send(socket_, request.data(), request.size(), 0) < 0 ||
        recv(socket_, reply.data(), reply.size() - 1, 0) <= 0) {
      throw std::runtime_error("the counter has gone");
    }
    if (std::string_view(reply.data()) == "refused") return std::nullopt;
    return std::stoull(reply.data());
  }

 private:
  int socket_;
};

}  // namespace fault_worker
