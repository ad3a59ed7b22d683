#include "common/net/address.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <stdexcept>

#include "common/base/text.h"

namespace baton {
namespace {

[[noreturn]] void refuse(std::string_view text, std::string_view why) {
  throw std::invalid_argument(fmt::format(
      "{} is not an address: {}. Write host:port, a bare host, [v6]:port or ipc://path", quoted(text), why));
}

bool is_numeric(const std::string& host) {
  if (host.find('\0') != std::string::npos) return false;  // inet_pton would ignore what follows it.
  in6_addr parsed{};
  return inet_pton(AF_INET, host.c_str(), &parsed) == 1 || inet_pton(AF_INET6, host.c_str(), &parsed) == 1;
}

}  // namespace

Address Address::parse(std::string_view text, std::uint16_t usual_port) {
  const std::string lower = lower_case(trim(text));
  if (lower.starts_with("ipc://")) {
    const std::string path(trim(text).substr(6));
    if (path.empty() || path.size() >= sizeof sockaddr_un::sun_path || path.find('\0') != std::string::npos) {
      refuse(text, "a socket's path must have 1 to 107 bytes");
    }
    return {.path = path};
  }
  std::string_view host = lower;
  if (host.starts_with("tcp://")) host.remove_prefix(6);
  if (host.find("://") != std::string_view::npos) refuse(text, "only tcp:// and ipc:// are known");

  Address address{.port = usual_port};
  const auto colon = host.rfind(':');
  if (colon != std::string_view::npos && !host.ends_with(']') && !is_numeric(std::string(host))) {
    const char* end = host.data() + host.size();
    const auto [rest, error] = std::from_chars(host.data() + colon + 1, end, address.port);
    if (error != std::errc() || rest != end || address.port == 0) refuse(text, "the port must be 1 to 65535");
    host = host.substr(0, colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  address.host = host == "*" ? "0.0.0.0" : host;
  if (host.empty()) refuse(text, "it has no host");
  if (!is_numeric(address.host) &&
      host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") != std::string_view::npos) {
    refuse(text, "its host is neither a name nor an IP address");
  }
  return address;
}

bool Address::needs_lookup() const { return !is_ipc() && !is_numeric(host); }

bool Address::is_loopback() const { return is_ipc() || host.starts_with("127.") || host == "::1"; }

std::string Address::text() const {
  if (is_ipc()) return "ipc://" + path;
  return is_ipv6() ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

std::string Address::endpoint() const { return is_ipc() ? text() : "tcp://" + text(); }

std::vector<Address> Address::resolve() const {
  if (!needs_lookup()) return {*this};
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &hints, &first); error != 0) {
    throw std::runtime_error(fmt::format("cannot look up {}: {}", quoted(host), gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
  std::vector<Address> found;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> numeric{};
    getnameinfo(entry->ai_addr, entry->ai_addrlen, numeric.data(), numeric.size(), nullptr, 0,
                NI_NUMERICHOST);
    found.push_back({.host = numeric.data(), .port = port});
  }
  std::stable_partition(found.begin(), found.end(), [](const Address& one) { return !one.is_ipv6(); });
  return found;
}

}  // namespace baton
