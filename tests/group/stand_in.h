#pragma once

#include <atomic>
#include <thread>

#include "common/net/sockets.h"
#include "tests/support/group.h"

namespace baton::test {

// Stands in for a member in the others' --peer, so that a test can lose the frames between them.
class StandIn {
 public:
  explicit StandIn(const Member& member) {
    subscriber_.set(zmq::sockopt::subscribe, "");
    baton::connect_to(subscriber_, {"127.0.0.1", member.port(1)});
    baton::connect_to(dealer_, {"127.0.0.1", member.port(2)});
    publisher_.bind("tcp://" + ports_.address(1));
    router_.bind("tcp://" + ports_.address(2));
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  [[nodiscard]] std::string address() const { return ports_.address(); }

  void cut() { lose_one_in(1); }
  void lose_one_in(int frames) { period_ = frames; }
  void restore() { period_ = 0; }

 private:
  void run(const std::stop_token& stop) {
    std::vector<zmq::pollitem_t> items{{subscriber_.handle(), 0, ZMQ_POLLIN, 0},
                                       {router_.handle(), 0, ZMQ_POLLIN, 0}};
    while (!stop.stop_requested()) {
      despite_signals([&] { return zmq::poll(items, std::chrono::milliseconds(20)); });
      forward(subscriber_, publisher_);
      forward(router_, dealer_);
    }
  }

  void forward(zmq::socket_t& from, zmq::socket_t& to) {
    for (zmq::message_t part; try_receive(from, part);) {
      const int period = period_;
      if (!part.more() && (period == 0 || ++frames_ % period != 0)) try_send(to, part.to_string_view());
    }
  }

  PortBlock ports_;
  zmq::context_t context_;
  zmq::socket_t subscriber_ = make_socket(context_, zmq::socket_type::sub);
  zmq::socket_t publisher_ = make_socket(context_, zmq::socket_type::pub);
  zmq::socket_t router_ = make_socket(context_, zmq::socket_type::router);
  zmq::socket_t dealer_ = make_socket(context_, zmq::socket_type::dealer);
  std::atomic<int> period_ = 0;
  int frames_ = 0;
  std::jthread thread_;
};

}  // namespace baton::test
