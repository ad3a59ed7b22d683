// For tests of a broker's HTTP port.
#pragma once

#include <sys/socket.h>

#include <array>
#include <string>

#include "tests/support/fixtures.h"

namespace baton::test {

struct Page {
  int status = 0;  // 0 if there was no response.
  std::string head;
  std::string body;
};

inline void send_text(const Fd& connection, const std::string& text) {
  send(connection.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

inline Page read_page(const Fd& connection) {
  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = recv(connection.get(), buffer.data(), buffer.size(), 0)) > 0;) {
    text.append(buffer.data(), count);
  }
  const std::size_t end = text.find("\r\n\r\n");
  if (end == std::string::npos) return {};
  return {std::stoi(text.substr(text.find(' '))), text.substr(0, end), text.substr(end + 4)};
}

// The default HTTP port of the broker that listens on `broker_port`.
struct Web {
  explicit Web(std::uint16_t broker_port) : port(broker_port + 3) {}

  [[nodiscard]] Page ask(const std::string& request) const {
    const Fd connection = connect_to(port);
    send_text(connection, request);
    return read_page(connection);
  }

  [[nodiscard]] Page get(const std::string& path, const std::string& headers = "Host: localhost") const {
    return ask("GET " + path + " HTTP/1.1\r\n" + headers + "\r\n\r\n");
  }

  // -1 if there is no such sample.
  [[nodiscard]] double metric(const std::string& sample) const {
    const std::string text = get("/metrics").body;
    const std::size_t start = text.find("\nbaton_" + sample + " ");
    return start == std::string::npos ? -1 : std::stod(text.substr(text.find(' ', start)));
  }

  std::uint16_t port;
};

struct Served {
  Broker broker;
  Web web{broker.port()};
};

inline int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace baton::test
