#include "tests/support/proxy.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <utility>
#include <vector>

namespace baton::test {
namespace {

// Bounds how long the thread takes to notice a new mode, a full socket with room again, or the end.
constexpr int tick_ms = 5;

void send_at_once(const Fd& socket) {
  const int on = 1;
  setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

}  // namespace

Proxy::Proxy(std::uint16_t target)
    : target_(target),
      listener_(listen_on(ports_.port())),
      thread_([this](const std::stop_token& stop) { run(stop); }) {
  if (!listener_) throw_errno("listen on " + address());
}

void Proxy::set(Mode mode) {
  const std::lock_guard guard(mutex_);
  mode_ = mode;
  if (mode == Mode::closed) links_.clear();
}

void Proxy::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    wait_for_traffic();
    std::this_thread::sleep_for(trip_.load());
    const std::lock_guard guard(mutex_);
    if (mode_ == Mode::blackhole) continue;
    accept_link();
    links_.remove_if([&](Link& link) {
      return !relay(link.client, link.target) || (mode_ == Mode::open && !relay(link.target, link.client));
    });
  }
}

void Proxy::wait_for_traffic() {
  std::vector<pollfd> watched;
  if (const std::lock_guard guard(mutex_); mode_ != Mode::blackhole) {
    watched.push_back({listener_.get(), POLLIN, 0});
    for (const Link& link : links_) {
      watched.push_back({link.client.socket.get(), POLLIN, 0});
      if (mode_ == Mode::open) watched.push_back({link.target.socket.get(), POLLIN, 0});
    }
  }
  poll(watched.data(), watched.size(), tick_ms);
}

void Proxy::accept_link() {
  Fd client(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!client || mode_ == Mode::closed) return;
  Fd target = connect_to(target_);
  if (!target) return;
  send_at_once(client);
  send_at_once(target);
  links_.push_back({{std::move(client)}, {std::move(target)}});
}

// False once either end has closed.
bool Proxy::relay(End& from, End& to) {
  if (to.unsent.empty()) {
    std::array<char, 16384> buffer{};
    const ssize_t received = recv(from.socket.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (received <= 0) return received < 0 && errno == EAGAIN;
    to.unsent.assign(buffer.data(), static_cast<std::size_t>(received));
  }
  const ssize_t sent = send(to.socket.get(), to.unsent.data(), to.unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent < 0) return errno == EAGAIN;
  to.unsent.erase(0, static_cast<std::size_t>(sent));
  return true;
}

}  // namespace baton::test
