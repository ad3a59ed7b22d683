#include "broker/server/peer_links.h"

#include "broker/server/listen.h"

namespace baton::broker {
namespace {

constexpr std::size_t frames_per_socket = 64;

// The mirror's port takes only handshakes and subscriptions. The other takes the pieces of a snapshot, and
// one piece has all the claims of a name.
constexpr std::int64_t largest_subscription = 65'536;
constexpr std::int64_t largest_peer_frame = std::int64_t{512} << 20;

Address beside(Address address, int ports, const char* suffix) {
  address.port = static_cast<std::uint16_t>(address.is_ipc() ? 0 : address.port + ports);
  if (!address.is_ipc()) return address;
  return Address::parse(address.text() + suffix);  // Refuses a path that has become too long.
}

Address mirror_address(const Address& broker) { return beside(broker, 1, ".mirror"); }
Address direct_address(const Address& broker) { return beside(broker, 2, ".peers"); }

// A message's last part is its body.
void drain(zmq::socket_t& socket, std::optional<PeerIndex> via, std::vector<PeerLinks::Incoming>& batch) {
  const std::size_t limit = batch.size() + frames_per_socket;
  for (zmq::message_t part; batch.size() < limit && try_receive(socket, part);) {
    if (!part.more()) batch.push_back({via, std::exchange(part, {})});
  }
}

}  // namespace

PeerLinks::PeerLinks(const Settings& settings, const Keyring& keyring)
    : keyring_(keyring),
      publisher_(make_socket(context_, zmq::socket_type::pub)),
      router_(make_socket(context_, zmq::socket_type::router)),
      publisher_guard_(mirror_address(settings.listen), 2 * largest_subscription),
      router_guard_(direct_address(settings.listen), largest_peer_frame + largest_subscription) {
  publisher_.set(zmq::sockopt::maxmsgsize, largest_subscription);
  router_.set(zmq::sockopt::maxmsgsize, largest_peer_frame);
  listen_on(publisher_, mirror_address(settings.listen), settings);
  listen_on(router_, direct_address(settings.listen), settings);
  for (const Address& peer : settings.peers) connect(links_.emplace_back(Link{Dialer(peer, nullptr)}));
}

void PeerLinks::connect(Link& link) {
  const std::optional<Address>& peer = link.dialer.current();
  if (!peer) return;
  const auto open = [this](zmq::socket_type type, const Address& address) {
    return std::make_unique<KeyedSocket>(context_, type, address, keyring_.credentials());
  };
  try {
    auto subscriber = open(zmq::socket_type::sub, mirror_address(*peer));
    link.dealer = open(zmq::socket_type::dealer, direct_address(*peer));
    link.subscriber = std::move(subscriber);
  } catch (const zmq::error_t&) {
    return;  // Out of descriptors. The link stays silent, so it is tried again.
  }
}

void PeerLinks::receive_direct(std::vector<Incoming>& batch) {
  const std::size_t before = batch.size();
  drain(router_, std::nullopt, batch);
  if (batch.size() - before < frames_per_socket) router_guard_.note_drained();
  for (std::size_t index = before; index < batch.size(); ++index)
    router_guard_.note_message(zmq_msg_get(batch[index].body.handle(), ZMQ_SRCFD));
}

void PeerLinks::look_for_endless_messages(Time now) {
  publisher_guard_.note_drained();  // Nothing ever waits there to be read.
  publisher_guard_.look(now);
  router_guard_.look(now);
}

void PeerLinks::receive_published(std::vector<Incoming>& batch) {
  for (PeerIndex index = 0; index < links_.size(); ++index) {
    const std::size_t before = batch.size();
    if (links_[index].subscriber) drain(links_[index].subscriber->socket(), index, batch);
    if (batch.size() > before) links_[index].dialer.heard();
  }
}

void PeerLinks::send(ReplicaOutput& output) {
  for (const peer::Frame& frame : std::exchange(output.published, {}))
    try_send(publisher_, peer::encode(frame));
  for (const auto& [index, frame] : std::exchange(output.to_peers, {})) {
    if (links_[index].dealer) try_send(links_[index].dealer->socket(), peer::encode(frame));
  }
  for (const PeerIndex index : std::exchange(output.reconnect, {})) {
    links_[index].dialer.silent();
    connect(links_[index]);
  }
}

void PeerLinks::report_connections(Replica& replica) {
  for (PeerIndex index = 0; index < links_.size(); ++index) {
    Link& link = links_[index];
    if (link.dialer.poll() || (link.dealer && link.dealer->is_refused() && link.dialer.refused()))
      connect(link);
    if (!link.dealer) {
      replica.set_connected(index, false);
      continue;
    }
    link.subscriber->review();
    link.dealer->review();
    if (const auto trouble = link.dealer->trouble(); trouble != KeyedSocket::Trouble::none) {
      replica.garbled(
          index, trouble == KeyedSocket::Trouble::refused
                     ? "it refuses this broker's key, which needs the role broker in its [[keys]]"
                     : "it hangs up in the handshake: does its key have the role broker in our [[keys]]?");
    }
    const int events = despite_signals([&] { return link.dealer->socket().get(zmq::sockopt::events); });
    replica.set_connected(index, (events & ZMQ_POLLOUT) != 0);
  }
}

void PeerLinks::add_poll_items(std::vector<zmq::pollitem_t>& items) {
  items.push_back({router_.handle(), 0, ZMQ_POLLIN, 0});
  for (Link& link : links_) {
    if (link.subscriber) items.push_back({link.subscriber->socket().handle(), 0, ZMQ_POLLIN, 0});
  }
}

}  // namespace baton::broker
