#include <fmt/core.h>

#include "broker/arbiter/arbiter.h"
#include "broker/arbiter/witness_messages.h"
#include "common/codec.h"
#include "common/sockets.h"
#include "common/text.h"

namespace baton::broker {
namespace {

class WitnessClient final : public Arbiter {
 public:
  explicit WitnessClient(const ArbiterSettings& settings)
      : address_(settings.endpoints.front()), group_(settings.group) {}

  Roster read() override { return ask({}, {}); }
  Roster swap(const Roster& expected, const Roster& next) override { return ask(expected, next); }

 private:
  Roster ask(const Roster& expected, const Roster& next) {
    try {
      if (!socket_) connect();
      return exchange({++calls_, group_, expected, next});
    } catch (const std::exception& error) {
      socket_.close();  // The connection may be half open, and the name may have moved.
      throw ArbiterError(
          fmt::format("the arbiter, witness {}, cannot be used: {}", escaped(address_.text()), error.what()));
    }
  }

  void connect() {
    const std::vector<Address> found = address_.resolve();
    socket_ = make_socket(context_, zmq::socket_type::dealer);
    socket_.set(zmq::sockopt::sndtimeo, timeout_ms);
    socket_.set(zmq::sockopt::rcvtimeo, timeout_ms);
    connect_to(socket_, found[connects_++ % found.size()]);
  }

  Roster exchange(const witness::Ask& ask) {
    const std::string request = witness::encode(ask);
    zmq::message_t reply;
    if (!despite_signals([&] { return socket_.send(zmq::buffer(request), zmq::send_flags::none); }) ||
        !despite_signals([&] { return socket_.recv(reply); })) {
      throw std::runtime_error("it does not answer");
    }
    // Only a broker greets.
    if (reply.empty()) throw std::runtime_error("that is a broker: name the address of batond witness");
    const witness::Message message = witness::decode(reply.to_string_view());
    const auto* tell = std::get_if<witness::Tell>(&message);
    if (tell != nullptr && !tell->failure.empty()) throw std::runtime_error(printable(tell->failure));
    if (tell == nullptr || tell->call != ask.call)
      throw std::runtime_error("its answer is to another question");
    return tell->roster;
  }

  static constexpr int timeout_ms = arbiter_timeout / std::chrono::milliseconds(1);

  Address address_;
  std::string group_;
  zmq::context_t context_;
  zmq::socket_t socket_;
  std::uint64_t calls_ = 0;
  std::size_t connects_ = 0;
};

}  // namespace

std::unique_ptr<Arbiter> make_witness_client(const ArbiterSettings& settings) {
  return std::make_unique<WitnessClient>(settings);
}

}  // namespace baton::broker
