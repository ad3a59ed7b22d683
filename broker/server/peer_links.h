#pragma once

#include "broker/replica/replica.h"
#include "broker/server/authenticator.h"
#include "broker/server/message_guard.h"
#include "common/net/dialer.h"
#include "common/net/keyed_socket.h"

namespace baton::broker {

// The sockets between the brokers of a group. Each publishes on PUB, one port above its own, and takes
// acknowledgements and snapshots on a ROUTER, two above. It has a SUB and a DEALER for each peer.
class PeerLinks {
 public:
  struct Incoming {
    std::optional<PeerIndex> via;
    zmq::message_t body;
  };

  PeerLinks(const Settings& settings, const Keyring& keyring);

  // Each appends what has arrived, up to a batch.
  void receive_direct(std::vector<Incoming>& batch);
  void receive_published(std::vector<Incoming>& batch);

  // Frames that do not fit are dropped, and asked for again.
  void send(ReplicaOutput& output);

  void report_connections(Replica& replica);
  void add_poll_items(std::vector<zmq::pollitem_t>& items);

  void look_for_endless_messages(Time now);
  [[nodiscard]] Time deadline() const {
    return std::min(publisher_guard_.deadline(), router_guard_.deadline());
  }

 private:
  struct Link {
    Dialer dialer;
    std::unique_ptr<KeyedSocket> subscriber;
    std::unique_ptr<KeyedSocket> dealer;
  };

  void connect(Link& link);

  // Its own I/O thread, so that a flood of clients cannot delay a beat.
  zmq::context_t context_;
  const Keyring& keyring_;
  Authenticator authenticator_{context_, keyring_, Keyring::Door::brokers};
  zmq::socket_t publisher_;
  zmq::socket_t router_;
  MessageGuard publisher_guard_;
  MessageGuard router_guard_;
  std::vector<Link> links_;
};

}  // namespace baton::broker
