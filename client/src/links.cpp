#include "client/src/links.h"

#include <sys/epoll.h>

#include "common/codec.h"
#include "common/dialer.h"
#include "common/sockets.h"

namespace baton::detail {
namespace {

constexpr std::uint64_t interrupt_bit = std::uint64_t{1} << most_brokers;

std::uint64_t bit_of(client::Link link) { return std::uint64_t{1} << link; }

}  // namespace

struct Links::Connection {
  Dialer dialer;
  zmq::socket_t socket;
};

struct Links::Sockets {
  zmq::context_t context;
  std::vector<Connection> connections;
};

Links::Links(const std::vector<Address>& brokers, const std::shared_ptr<Doorbell>& looked_up)
    : epoll_(epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll"), sockets_(std::make_unique<Sockets>()) {
  watch(interrupt_.fd(), interrupt_bit);
  for (const Address& broker : brokers) {
    sockets_->connections.push_back({Dialer(broker, looked_up)});
    connect(sockets_->connections.size() - 1);
  }
}

Links::~Links() = default;

void Links::close() { sockets_.reset(); }

std::uint64_t Links::wait(int timeout_ms) const {
  std::array<epoll_event, 8> events{};
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), timeout_ms);
  std::uint64_t ready = 0;
  for (int index = 0; index < count; ++index) ready |= events.at(index).data.u64;
  return ready & ~interrupt_bit;
}

void Links::set_interrupted(bool interrupted) {
  if (std::exchange(interrupted_, interrupted) != interrupted)
    interrupted ? interrupt_.ring() : interrupt_.clear();
}

std::uint64_t Links::send(client::Core& core) {
  client::Output& output = core.output();
  std::uint64_t used = 0;
  for (const client::Link link : std::exchange(output.reconnect, {})) {
    sockets_->connections[link].dialer.silent();
    connect(link);
  }
  for (const auto& [link, frame] : output.frames) {
    zmq::socket_t& socket = sockets_->connections[link].socket;
    if (!socket || !try_send(socket, encode(frame))) core.send_failed(link);
    used |= bit_of(link);
  }
  output.frames.clear();
  return used;
}

void Links::receive(std::uint64_t links, client::Core& core) {
  for (client::Link link = 0; links >> link != 0; ++link) {
    zmq::socket_t& socket = sockets_->connections[link].socket;
    if ((links & bit_of(link)) == 0 || !socket) continue;
    for (zmq::message_t message; try_receive(socket, message);) {
      sockets_->connections[link].dialer.heard();
      core.advance(BootClock::now());
      try {
        message.empty() ? core.greeted(link)
                        : core.receive(link, decode_broker_frame(message.to_string_view()));
      } catch (const DecodeError& error) {
        core.garbled(link, client::error_for(error.code(), error.what()));
      }
    }
  }
}

void Links::finish_lookups(client::Core& core) {
  for (client::Link link = 0; link < sockets_->connections.size(); ++link) {
    Dialer& dialer = sockets_->connections[link].dialer;
    if (dialer.poll()) connect(link);
    if (!dialer.current() && !dialer.failure().empty()) core.note_problem(link, dialer.failure());
  }
}

void Links::connect(client::Link link) {
  Connection& connection = sockets_->connections[link];
  const std::optional<Address>& numeric = connection.dialer.current();
  if (!numeric) return;
  if (connection.socket)
    epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, connection.socket.get(zmq::sockopt::fd), nullptr);
  connection.socket.close();
  try {
    connection.socket = make_socket(sockets_->context, zmq::socket_type::dealer);
  } catch (const zmq::error_t&) {
    return;  // Out of descriptors. The link stays silent, so it is tried again.
  }
  connection.socket.set(zmq::sockopt::sndhwm, 0);  // The core bounds what is in flight.
  connect_to(connection.socket, *numeric);
  watch(connection.socket.get(zmq::sockopt::fd), bit_of(link));
}

void Links::watch(int fd, std::uint64_t bit) {
  epoll_event event{.events = EPOLLIN, .data = {.u64 = bit}};
  epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event);
}

}  // namespace baton::detail
