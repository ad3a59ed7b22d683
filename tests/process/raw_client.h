#pragma once

#include <zmq.hpp>

#include "common/system/random.h"
#include "common/wire/codec.h"
#include "tests/support/broker.h"

namespace baton::test {

// A client that sends whatever it is given.
class RawClient {
 public:
  explicit RawClient(const Broker& broker, int queue = 1000) : RawClient(broker.address(), queue) {}
  explicit RawClient(const std::string& address, int queue = 1000) {
    socket_.set(zmq::sockopt::linger, 0);
    socket_.set(zmq::sockopt::rcvtimeo, static_cast<int>(patience.count()));
    socket_.set(zmq::sockopt::sndtimeo, static_cast<int>(patience.count()));
    socket_.set(zmq::sockopt::sndhwm, queue);
    socket_.set(zmq::sockopt::rcvhwm, queue);
    socket_.connect("tcp://" + address);
  }

  void send(const std::string& bytes, zmq::send_flags flags = zmq::send_flags::none) {
    if (!socket_.send(zmq::buffer(bytes), flags)) throw std::runtime_error("the broker does not read");
  }

  // Opens a session, and returns its first frame for the caller to add requests to.
  wire::Requests open_session(Duration timeout) {
    const Secret secret = random_secret();
    send(encode(wire::Open{.call = 1, .secret = secret, .stamp = Duration(1), .timeout = timeout}));
    const auto opened = receive<wire::Opened>();
    return {
        .epoch = opened.epoch, .session = opened.session, .secret = secret, .stamp = Duration(2), .first = 1};
  }

  // Skips frames of other kinds, and the broker's empty greetings.
  template <class Frame>
  Frame receive() {
    for (zmq::message_t message; socket_.recv(message);) {
      if (message.empty()) continue;
      const wire::BrokerFrame frame = decode_broker_frame(message.to_string_view());
      if (const Frame* wanted = std::get_if<Frame>(&frame)) return *wanted;
    }
    throw std::runtime_error("the broker did not answer");
  }

 private:
  zmq::context_t context_;
  zmq::socket_t socket_{context_, zmq::socket_type::dealer};
};

}  // namespace baton::test
