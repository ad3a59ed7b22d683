#include "broker/server/client_port.h"

#include <cstring>
#include <optional>

#include "broker/server/descriptors.h"
#include "broker/server/listen.h"

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t frames_per_batch = 128;
constexpr std::size_t bytes_per_batch = std::size_t{1} << 20;
constexpr int frames_queued_to_client = 256;
constexpr int frames_queued_from_client = 32;
constexpr Duration probe_interval = 5ms;
constexpr Duration probe_period = 100ms;
constexpr const char* monitor_endpoint = "inproc://client-disconnects";

// The descriptor that the monitor's next event is about.
std::optional<int> next_event_of(zmq::socket_t& monitor) {
  zmq::message_t event;
  zmq::message_t endpoint;
  if (!try_receive(monitor, event) || !try_receive(monitor, endpoint)) return std::nullopt;
  std::int32_t descriptor = 0;
  std::memcpy(&descriptor, event.data<char>() + sizeof(std::uint16_t), sizeof descriptor);
  return descriptor;
}

}  // namespace

ClientPort::ClientPort(zmq::context_t& context, const Settings& settings)
    : router_(make_socket(context, zmq::socket_type::router)),
      monitor_(make_socket(context, zmq::socket_type::pair)),
      queues_(settings.limits.queued_bytes),
      guard_(settings.listen, 3 * settings.limits.frame_bytes) {
  router_.set(zmq::sockopt::router_mandatory, true);
  router_.set(zmq::sockopt::probe_router, true);  // The greeting: an empty frame to each new connection.
  // libzmq hangs up on a larger frame without saying why, so there is room to refuse a big one in words.
  router_.set(zmq::sockopt::maxmsgsize, static_cast<std::int64_t>(2 * settings.limits.frame_bytes));
  router_.set(zmq::sockopt::sndhwm, frames_queued_to_client);
  router_.set(zmq::sockopt::rcvhwm, frames_queued_from_client);
  router_.set(zmq::sockopt::tcp_keepalive, 1);  // Or a host that vanishes keeps its descriptor for ever.
  router_.set(zmq::sockopt::tcp_keepalive_idle, 120);
  // A full monitor would freeze libzmq's I/O thread.
  monitor_.set(zmq::sockopt::rcvhwm, 0);
  monitor_.connect(monitor_endpoint);
  if (zmq_socket_monitor(router_.handle(), monitor_endpoint, ZMQ_EVENT_LISTENING | ZMQ_EVENT_DISCONNECTED) !=
      0)
    throw zmq::error_t();
  listen_on(router_, settings.listen, settings);
  zmq::pollitem_t listening{monitor_.handle(), 0, ZMQ_POLLIN, 0};
  despite_signals([&] { return zmq::poll(&listening, 1); });
  keep_descriptors_from(next_event_of(monitor_).value_or(-1));
}

// So would closing its reader first.
ClientPort::~ClientPort() { zmq_socket_monitor(router_.handle(), nullptr, 0); }

void ClientPort::receive(std::vector<Incoming>& batch, std::size_t most_frames) {
  std::size_t bytes = 0;
  for (zmq::message_t part;
       batch.size() < std::min(most_frames, frames_per_batch) && bytes < bytes_per_batch;) {
    if (!try_receive(router_, part)) return guard_.note_drained();
    Incoming& incoming = batch.emplace_back(Incoming{part.to_string()});
    try_receive(router_, incoming.body);
    bytes += incoming.body.size();
    incoming.has_extra_parts = incoming.body.more();
    for (bool more = incoming.has_extra_parts; more && try_receive(router_, part);) more = part.more();
    const auto [known, is_new] = descriptors_.try_emplace(incoming.connection);
    if (is_new) {
      known->second = zmq_msg_get(incoming.body.handle(), ZMQ_SRCFD);
      connections_by_descriptor_.emplace(known->second, incoming.connection);
    }
    guard_.note_message(known->second);
  }
}

void ClientPort::send(const ConnectionId& connection, std::string bytes) {
  if (bytes.size() < ClientQueues::least_counted || !queues_.is_full(connection))
    send_even_if_full(connection, std::move(bytes));
}

void ClientPort::send_even_if_full(const ConnectionId& connection, std::string bytes) {
  const bool is_large = bytes.size() >= ClientQueues::least_counted;
  try {
    if (!try_send(router_, connection, zmq::send_flags::sndmore)) return;
    zmq::message_t body = is_large ? queues_.counted(connection, std::move(bytes)) : zmq::message_t(bytes);
    despite_signals([&] { return router_.send(body, zmq::send_flags::dontwait); });
  } catch (const zmq::error_t& error) {
    if (error.num() != EHOSTUNREACH) throw;
    disconnected_.push_back(connection);
    forget(connection);
  }
}

void ClientPort::greet_all() {
  for (const auto& [descriptor, connection] : std::set(connections_by_descriptor_)) send(connection, {});
}

// The monitor names only a descriptor, and a new connection may already have that one again. So it is
// just a hint, and a connection counts as closed when a greeting to it finds no peer.
void ClientPort::look_for_disconnects(Time now) {
  while (const auto descriptor = next_event_of(monitor_)) suspects_[*descriptor] = now + probe_period;
  if (deadline() > now) return;
  next_probe_ = now + probe_interval;
  std::vector<ConnectionId> connections;
  for (const auto& [descriptor, until] : suspects_) {
    for (auto it = connections_by_descriptor_.lower_bound({descriptor, {}});
         it != connections_by_descriptor_.end() && it->first == descriptor; ++it) {
      connections.push_back(it->second);
    }
  }
  for (const ConnectionId& connection : connections) send(connection, {});
  std::erase_if(suspects_, [now](const auto& suspect) { return suspect.second <= now; });
}

void ClientPort::add_poll_items(std::vector<zmq::pollitem_t>& items) {
  items.push_back({router_.handle(), 0, ZMQ_POLLIN, 0});
  items.push_back({monitor_.handle(), 0, ZMQ_POLLIN, 0});
}

void ClientPort::forget(const ConnectionId& connection) {
  queues_.forget(connection);
  const auto found = descriptors_.find(connection);
  if (found == descriptors_.end()) return;
  connections_by_descriptor_.erase({found->second, connection});
  descriptors_.erase(found);
}

}  // namespace baton::broker
