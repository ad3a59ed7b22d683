#include <map>

#include "client/runtime/connection.h"
#include "common/net/keyed_socket.h"
#include "common/system/posix.h"

namespace baton::detail {
namespace {

class CurveConnection final : public Connection {
 public:
  CurveConnection(std::shared_ptr<zmq::context_t> context, const Address& address,
                  const Credentials& credentials, std::size_t& key_in_use, Poller poller)
      : context_(std::move(context)),
        dealer_(*context_, zmq::socket_type::dealer, address, credentials, key_in_use),
        key_in_use_(key_in_use),
        poller_(poller) {
    control_all(EPOLL_CTL_ADD);
    unread_.ring();  // libzmq signals only once a socket has been found empty.
  }
  CurveConnection(const CurveConnection&) = delete;
  CurveConnection& operator=(const CurveConnection&) = delete;
  ~CurveConnection() override { control_all(EPOLL_CTL_DEL); }

  bool send(std::string_view message) override {
    const bool sent = try_send(dealer_.socket(), message);
    // A send can swallow the news of a message.
    const int events = despite_signals([this] { return dealer_.socket().get(zmq::sockopt::events); });
    if ((events & ZMQ_POLLIN) != 0 && !std::exchange(has_rung_, true)) unread_.ring();
    return sent;
  }

  void receive(const Receiver& receiver) override {
    if (std::exchange(has_rung_, false)) unread_.clear();
    dealer_.review();
    key_in_use_ = dealer_.key_in_use();
    for (zmq::message_t message; try_receive(dealer_.socket(), message);) receiver(message.to_string_view());
  }

  [[nodiscard]] KeyTrouble key_trouble() const override {
    if (dealer_.trouble() == KeyedSocket::Trouble::none) return KeyTrouble::none;
    return dealer_.trouble() == KeyedSocket::Trouble::refused ? KeyTrouble::unknown : KeyTrouble::suspected;
  }

 private:
  void control_all(int operation) {
    for (zmq::socket_t* socket : {&dealer_.socket(), &dealer_.monitor()})
      poller_.control(operation, socket->get(zmq::sockopt::fd));
    poller_.control(operation, unread_.fd());
  }

  std::shared_ptr<zmq::context_t> context_;
  KeyedSocket dealer_;
  std::size_t& key_in_use_;
  Poller poller_;
  Doorbell unread_;
  bool has_rung_ = true;
};

}  // namespace

// A link that is made anew carries on with the key that it had reached: over a slow network, trying them all
// takes longer than the silence that renews it.
Connector curve_connector(Credentials credentials) {
  return [credentials = std::move(credentials), context = std::make_shared<zmq::context_t>(),
          keys_in_use = std::make_shared<std::map<std::uint64_t, std::size_t>>()](
             const Address& address, Poller poller) -> std::unique_ptr<Connection> {
    try {
      return std::make_unique<CurveConnection>(context, address, credentials, (*keys_in_use)[poller.bit],
                                               poller);
    } catch (const std::exception&) {
      return nullptr;  // Out of descriptors. The link stays silent, so it is tried again.
    }
  };
}

}  // namespace baton::detail
