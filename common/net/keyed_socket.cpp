#include "common/net/keyed_socket.h"

#include <atomic>
#include <cstring>

namespace baton {

KeyedSocket::KeyedSocket(zmq::context_t& context, zmq::socket_type type, Address address,
                         std::optional<Credentials> credentials)
    : address_(std::move(address)),
      credentials_(std::move(credentials)),
      socket_(make_socket(context, type)) {
  if (type == zmq::socket_type::sub) socket_.set(zmq::sockopt::subscribe, "");
  static std::atomic<std::uint64_t> monitors = 0;
  const std::string endpoint = "inproc://handshakes-" + std::to_string(++monitors);
  monitor_ = make_socket(context, zmq::socket_type::pair);
  monitor_.set(zmq::sockopt::rcvhwm, 0);  // A full monitor would freeze libzmq's I/O thread.
  monitor_.connect(endpoint);
  const int events = ZMQ_EVENT_CONNECTED | ZMQ_EVENT_CONNECT_RETRIED | ZMQ_EVENT_HANDSHAKE_SUCCEEDED |
                     ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL |
                     ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL;
  if (zmq_socket_monitor(socket_.handle(), endpoint.c_str(), events) != 0) throw zmq::error_t();
  if (credentials_) {
    set_key(socket_, ZMQ_CURVE_PUBLICKEY, credentials_->own.public_key);
    set_key(socket_, ZMQ_CURVE_SECRETKEY, credentials_->own.secret_key);
  }
  connect();
}

// So would closing its reader first.
KeyedSocket::~KeyedSocket() { zmq_socket_monitor(socket_.handle(), nullptr, 0); }

void KeyedSocket::connect() {
  if (credentials_) set_key(socket_, ZMQ_CURVE_SERVERKEY, credentials_->trusted.at(trying_));
  connect_to(socket_, address_);
}

void KeyedSocket::review() {
  bool failed = false;
  for (zmq::message_t event, endpoint; try_receive(monitor_, event) && try_receive(monitor_, endpoint);) {
    std::uint16_t kind = 0;
    std::memcpy(&kind, event.data(), sizeof kind);
    has_connected_ = has_connected_ || kind == ZMQ_EVENT_CONNECTED;
    has_retried_ = has_retried_ || kind == ZMQ_EVENT_CONNECT_RETRIED;
    if (!credentials_ || kind == ZMQ_EVENT_CONNECTED || kind == ZMQ_EVENT_CONNECT_RETRIED) continue;
    failed = kind != ZMQ_EVENT_HANDSHAKE_SUCCEEDED && kind != ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;
    if (failed) continue;
    failures_ = 0;
    trouble_ = kind == ZMQ_EVENT_HANDSHAKE_SUCCEEDED ? Trouble::none : Trouble::refused;
  }
  if (failed) try_next_key();
}

// After one round it stays with the key that it began with, and libzmq paces the retries.
void KeyedSocket::try_next_key() {
  const std::size_t keys = credentials_->trusted.size();
  if (++failures_ >= keys) trouble_ = Trouble::hung_up;
  if (failures_ > keys || keys == 1) return;
  trying_ = (trying_ + 1) % keys;
  // It fails if libzmq has given the address up already.
  zmq_disconnect(socket_.handle(), address_.endpoint().c_str());
  connect();
}

}  // namespace baton
