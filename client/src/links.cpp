#include "client/src/links.h"

#include <sys/epoll.h>

#include <atomic>
#include <thread>

#include "common/codec.h"
#include "common/sockets.h"

namespace baton::detail {
namespace {

constexpr std::uint64_t interrupt_bit = std::uint64_t{1} << most_brokers;

std::uint64_t bit_of(client::Link link) { return std::uint64_t{1} << link; }

}  // namespace

struct Links::Lookup {
  std::vector<Address> found;
  std::string failure;
  std::atomic<bool> done = false;
};

struct Links::Connection {
  Address given;
  Address numeric;
  zmq::socket_t socket;
  std::shared_ptr<Lookup> lookup;
  std::size_t lookups = 0;
};

struct Links::Sockets {
  zmq::context_t context;
  std::vector<Connection> connections;
};

Links::Links(const std::vector<Address>& brokers, std::shared_ptr<Doorbell> looked_up)
    : epoll_(epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll"),
      looked_up_(std::move(looked_up)),
      sockets_(std::make_unique<Sockets>()) {
  watch(interrupt_.fd(), interrupt_bit);
  for (const Address& broker : brokers) {
    sockets_->connections.push_back({broker, broker.needs_lookup() ? Address{} : broker});
    reconnect(sockets_->connections.size() - 1);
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
  for (const client::Link link : std::exchange(output.reconnect, {})) reconnect(link);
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

// A slow name server must hold up neither the heartbeats nor the destructor, so a lookup has its own
// thread, and the last address is tried in the meantime.
void Links::reconnect(client::Link link) {
  Connection& connection = sockets_->connections[link];
  if (connection.numeric != Address{}) connect(link, connection.numeric);
  if (!connection.given.needs_lookup() || connection.lookup) return;
  connection.lookup = std::make_shared<Lookup>();
  const SignalsBlocked blocked;
  std::thread([lookup = connection.lookup, address = connection.given, bell = looked_up_] {
    try {
      lookup->found = address.resolve();
    } catch (const std::runtime_error& error) {
      lookup->failure = error.what();
    }
    lookup->done = true;
    bell->ring();
  }).detach();
}

void Links::finish_lookups(client::Core& core) {
  for (client::Link link = 0; link < sockets_->connections.size(); ++link) {
    Connection& connection = sockets_->connections[link];
    if (!connection.lookup || !connection.lookup->done) continue;
    const std::shared_ptr<Lookup> lookup = std::move(connection.lookup);
    if (lookup->found.empty()) {
      core.note_problem(lookup->failure);
      continue;
    }
    // Each lookup follows a silence, so a host's addresses take turns until one answers.
    const Address& next = lookup->found[connection.lookups++ % lookup->found.size()];
    if (next != connection.numeric) connect(link, next);
  }
}

void Links::connect(client::Link link, const Address& numeric) {
  Connection& connection = sockets_->connections[link];
  if (connection.socket)
    epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, connection.socket.get(zmq::sockopt::fd), nullptr);
  connection.numeric = numeric;
  connection.socket.close();
  try {
    connection.socket = make_socket(sockets_->context, zmq::socket_type::dealer);
  } catch (const zmq::error_t&) {
    return;  // Out of descriptors. The link stays silent, so it is tried again.
  }
  connection.socket.set(zmq::sockopt::sndhwm, 0);  // The core bounds what is in flight.
  connect_to(connection.socket, numeric);
  watch(connection.socket.get(zmq::sockopt::fd), bit_of(link));
}

void Links::watch(int fd, std::uint64_t bit) {
  epoll_event event{.events = EPOLLIN, .data = {.u64 = bit}};
  epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event);
}

}  // namespace baton::detail
