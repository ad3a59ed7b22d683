// The floor for a service that answers both an acquire and a release over plain TCP.
#include <sys/epoll.h>
#include <sys/socket.h>

#include <array>
#include <map>
#include <span>

#include "bench/peers/peers.h"
#include "bench/peers/server.h"
#include "bench/workers.h"
#include "tests/support/harness/ports.h"

namespace baton::bench {
namespace {

using EchoMessage = std::array<char, 32>;

bool echo_once(int socket) {
  EchoMessage message{};
  const ssize_t size = read(socket, message.data(), message.size());
  return size > 0 && write(socket, message.data(), static_cast<std::size_t>(size)) == size;
}

void serve_tcp_echo(const test::Fd& listener) {
  const test::Fd poller(epoll_create1(0));
  const auto watch = [&](const test::Fd& socket) {
    epoll_event event{.events = EPOLLIN, .data = {.fd = socket.get()}};
    if (epoll_ctl(poller.get(), EPOLL_CTL_ADD, socket.get(), &event) != 0) test::throw_errno("epoll_ctl");
  };
  watch(listener);
  std::map<int, test::Fd> clients;
  for (std::array<epoll_event, 64> events{};;) {
    const int ready = epoll_wait(poller.get(), events.data(), events.size(), -1);
    for (const epoll_event& event : std::span(events.data(), static_cast<std::size_t>(std::max(ready, 0)))) {
      const int socket = event.data.fd;
      if (socket != listener.get()) {
        if (!echo_once(socket)) clients.erase(socket);
      } else if (test::Fd client{accept(socket, nullptr, nullptr)}) {
        send_at_once(client);
        watch(client);
        clients.emplace(client.get(), std::move(client));
      }
    }
  }
}

class TcpEchoConnection : public Connection {
 public:
  explicit TcpEchoConnection(std::uint16_t port) : socket_(dial(port)) {}

  void acquire(const std::string& /*name*/) override { round_trip(); }
  void release() override { round_trip(); }

 private:
  void round_trip() {
    EchoMessage message{};
    if (write(socket_.get(), message.data(), message.size()) != std::ssize(message) ||
        recv(socket_.get(), message.data(), message.size(), MSG_WAITALL) != std::ssize(message)) {
      throw std::runtime_error("the server closed the connection");
    }
  }

  test::Fd socket_;
};

class TcpEchoService : public Service {
 public:
  TcpEchoService() {
    const test::Fd listener = test::listen_on(ports_.port());
    if (!listener) test::throw_errno("listen");
    pid_ = server_.add([&] { serve_tcp_echo(listener); });
  }

  [[nodiscard]] std::unique_ptr<Connection> connect() const override {
    return std::make_unique<TcpEchoConnection>(ports_.port());
  }

  [[nodiscard]] std::vector<pid_t> servers() const override { return {pid_}; }

 private:
  test::PortBlock ports_;
  Workers server_;
  pid_t pid_ = 0;
};

}  // namespace

std::unique_ptr<Service> start_tcp_echo() { return std::make_unique<TcpEchoService>(); }

}  // namespace baton::bench
