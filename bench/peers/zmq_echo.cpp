// The floor for a service that answers both an acquire and a release with libzmq at each end.
#include <zmq.h>

#include <array>

#include "bench/peers/peers.h"
#include "bench/workers.h"
#include "tests/support/harness/ports.h"

namespace baton::bench {
namespace {

class EchoSocket {
 public:
  explicit EchoSocket(int type) : socket_(zmq_socket(context_.get(), type), zmq_close) {}

  void bind(const std::string& address) { checked(zmq_bind(socket_.get(), ("tcp://" + address).c_str())); }
  void connect(const std::string& address) {
    checked(zmq_connect(socket_.get(), ("tcp://" + address).c_str()));
  }

  void receive() { size_ = checked(zmq_recv(socket_.get(), frame_.data(), frame_.size(), 0)); }

  // Sends the frame that it last received.
  void send(int flags = 0) { checked(zmq_send(socket_.get(), frame_.data(), size_, flags)); }

 private:
  static std::size_t checked(int result) {
    if (result < 0) throw std::runtime_error(zmq_strerror(zmq_errno()));
    return static_cast<std::size_t>(result);
  }

  std::unique_ptr<void, decltype(&zmq_ctx_term)> context_{zmq_ctx_new(), zmq_ctx_term};
  std::unique_ptr<void, decltype(&zmq_close)> socket_;
  std::array<char, 32> frame_{};
  std::size_t size_ = frame_.size();
};

void serve_zmq_echo(const std::string& address) {
  EchoSocket router(ZMQ_ROUTER);
  router.bind(address);
  for (;;) {
    router.receive();  // The routing id.
    router.send(ZMQ_SNDMORE);
    router.receive();
    router.send();
  }
}

class ZmqEchoConnection : public Connection {
 public:
  explicit ZmqEchoConnection(const std::string& address) {
    dealer_.connect(address);
    round_trip();
  }

  void acquire(const std::string& /*name*/) override { round_trip(); }
  void release() override { round_trip(); }

 private:
  void round_trip() {
    dealer_.send();
    dealer_.receive();
  }

  EchoSocket dealer_{ZMQ_DEALER};
};

class ZmqEchoService : public Service {
 public:
  ZmqEchoService() : pid_(server_.add([&] { serve_zmq_echo(ports_.address()); })) {}

  [[nodiscard]] std::unique_ptr<Connection> connect() const override {
    return std::make_unique<ZmqEchoConnection>(ports_.address());
  }

  [[nodiscard]] std::vector<pid_t> servers() const override { return {pid_}; }

 private:
  test::PortBlock ports_;
  Workers server_;
  pid_t pid_;
};

}  // namespace

std::unique_ptr<Service> start_zmq_echo() { return std::make_unique<ZmqEchoService>(); }

}  // namespace baton::bench
