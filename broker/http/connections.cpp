#include "broker/http/connections.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <memory>
#include <system_error>

namespace baton::broker::http {
namespace {

constexpr std::size_t connection_limit = 32;
constexpr std::size_t head_bytes = 16 * 1024;
constexpr Duration transfer_time = std::chrono::seconds(10);  // For a request, and again for its response.
constexpr Duration busy_tick = std::chrono::milliseconds(250);

constexpr std::string_view head_too_large =
    "HTTP/1.1 431 Request Header Fields Too Large\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\n"
    "the request is too large: the limit is 16 KiB\n";

}  // namespace

FileDescriptor listening_socket(const Address& numeric) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(numeric.host.c_str(), std::to_string(numeric.port).c_str(), &hints, &found) != 0) {
    throw std::system_error(EADDRNOTAVAIL, std::generic_category());
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> target(found, freeaddrinfo);
  FileDescriptor listener(socket(target->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "socket");
  const int on = 1;
  setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (bind(listener.get(), target->ai_addr, target->ai_addrlen) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  return listener;
}

void Connections::turn(const Doorbell& wake) {
  const bool accepts = BootClock::now() >= accept_from_;
  std::vector<pollfd> polled{{wake.fd(), POLLIN, 0}, {accepts ? listener_.get() : -1, POLLIN, 0}};
  for (const Connection& one : connections_) {
    const short events = one.stage == Stage::writing ? POLLOUT : one.stage == Stage::answering ? 0 : POLLIN;
    polled.push_back({one.socket.get(), events, 0});
  }
  const Time wake_at = connections_.empty() && accepts ? never : BootClock::now() + busy_tick;
  poll(polled.data(), polled.size(), poll_timeout(wake_at, BootClock::now()));
  if (polled[0].revents != 0) wake.clear();

  const bool asks_again = polled[0].revents != 0 || BootClock::now() >= ask_again_at_;
  if (asks_again) ask_again_at_ = BootClock::now() + busy_tick;
  auto result = polled.begin() + 2;
  for (Connection& one : connections_) advance(one, (result++)->revents != 0, asks_again);
  connections_.remove_if([](const Connection& one) { return one.stage == Stage::closed; });
  if (polled[1].revents != 0) accept_one();
}

void Connections::advance(Connection& one, bool is_ready, bool asks_again) {
  if (is_ready && one.stage == Stage::answering) return one.enter(Stage::closed);  // It was reset.
  if (is_ready) one.stage == Stage::writing ? one.write() : one.read();
  if (one.stage != Stage::answering) {
    if (BootClock::now() > one.since + transfer_time) one.enter(Stage::closed);
    return;
  }
  if (!is_ready && !asks_again) return;
  if (std::optional<std::string> response = respond_(one.bytes, one.since)) {
    one.bytes = std::move(*response);
    one.enter(Stage::writing);
  }
}

// A newcomer takes the place of the oldest that is keeping us waiting, so idle clients shut nobody out.
void Connections::accept_one() {
  const int socket = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
  if (socket < 0) {
    // Out of descriptors, the listener stays readable.
    if (errno != EAGAIN && errno != ECONNABORTED) accept_from_ = BootClock::now() + busy_tick;
    return;
  }
  if (connections_.size() == connection_limit) {
    const auto idle = std::find_if(connections_.begin(), connections_.end(),
                                   [](const Connection& one) { return one.stage != Stage::answering; });
    connections_.erase(idle != connections_.end() ? idle : connections_.begin());
  }
  connections_.push_back({FileDescriptor(socket, "accept"), BootClock::now()});
}

void Connections::Connection::enter(Stage next) {
  stage = next;
  since = BootClock::now();
}

void Connections::Connection::read() {
  std::array<char, 4096> buffer{};
  const ssize_t count = recv(socket.get(), buffer.data(), buffer.size(), 0);
  if (count < 0 && errno == EAGAIN) return;
  if (count <= 0) return enter(Stage::closed);
  if (stage == Stage::closing) return;
  bytes.append(buffer.data(), count);
  if (std::min(bytes.find("\r\n\r\n"), bytes.find("\n\n")) < head_bytes) return enter(Stage::answering);
  if (bytes.size() < head_bytes) return;
  bytes = head_too_large;
  enter(Stage::writing);
}

void Connections::Connection::write() {
  const ssize_t count = send(socket.get(), bytes.data() + sent, bytes.size() - sent, MSG_NOSIGNAL);
  if (count < 0 && errno == EAGAIN) return;
  if (count < 0) return enter(Stage::closed);
  sent += count;
  if (sent < bytes.size()) return;
  // Closing with some of the request unread would reset the connection, and could lose the response.
  shutdown(socket.get(), SHUT_WR);
  enter(Stage::closing);
}

}  // namespace baton::broker::http
