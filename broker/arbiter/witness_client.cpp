#include <fmt/core.h>

#include "broker/arbiter/arbiter.h"
#include "broker/arbiter/witness_messages.h"
#include "common/base/text.h"
#include "common/net/keyed_socket.h"
#include "common/system/clock.h"
#include "common/wire/codec.h"

namespace baton::broker {
namespace {

class WitnessClient final : public Arbiter {
 public:
  WitnessClient(const ArbiterSettings& settings, CurrentCredentials credentials)
      : address_(settings.endpoints.front()), group_(settings.group), credentials_(std::move(credentials)) {}

  Roster read() override { return ask({}, {}); }
  Roster swap(const Roster& expected, const Roster& next) override { return ask(expected, next); }

 private:
  Roster ask(const Roster& expected, const Roster& next) {
    try {
      if (!socket_) connect();
      return exchange({++calls_, group_, expected, next});
    } catch (const std::exception& error) {
      socket_.reset();  // The connection may be half open, and the name may have moved.
      throw ArbiterError(
          fmt::format("the arbiter, witness {}, cannot be used: {}", escaped(address_.text()), error.what()));
    }
  }

  void connect() {
    const std::vector<Address> found = address_.resolve();
    socket_.emplace(context_, zmq::socket_type::dealer, found[connects_++ % found.size()],
                    credentials_ ? credentials_() : std::nullopt);
  }

  void await(short event, Time deadline) {
    std::vector<zmq::pollitem_t> items{{socket_->socket().handle(), 0, event, 0}};
    if (socket_->monitor()) items.push_back({socket_->monitor().handle(), 0, ZMQ_POLLIN, 0});
    while (items.front().revents == 0) {
      const std::chrono::milliseconds timeout(poll_timeout(deadline, BootClock::now()));
      if (despite_signals([&] { return zmq::poll(items, timeout); }) == 0)
        throw std::runtime_error("it does not answer");
      socket_->review();
      if (socket_->trouble() == KeyedSocket::Trouble::refused)
        throw std::runtime_error("it refuses this broker's key, which needs the role broker in its [[keys]]");
      if (socket_->trouble() == KeyedSocket::Trouble::hung_up)
        throw std::runtime_error(
            "it hangs up in the handshake: does its key have the role broker in our [[keys]]?");
    }
  }

  Roster exchange(const witness::Ask& ask) {
    const Time deadline = BootClock::now() + arbiter_timeout;
    const std::string request = witness::encode(ask);
    while (!try_send(socket_->socket(), request)) await(ZMQ_POLLOUT, deadline);
    zmq::message_t reply;
    while (!try_receive(socket_->socket(), reply)) await(ZMQ_POLLIN, deadline);
    // Only a broker greets.
    if (reply.empty()) throw std::runtime_error("that is a broker: name the address of batond witness");
    const witness::Message message = witness::decode(reply.to_string_view());
    const auto* tell = std::get_if<witness::Tell>(&message);
    if (tell != nullptr && !tell->failure.empty()) throw std::runtime_error(printable(tell->failure));
    if (tell == nullptr || tell->call != ask.call)
      throw std::runtime_error("its answer is to another question");
    return tell->roster;
  }

  Address address_;
  std::string group_;
  CurrentCredentials credentials_;
  zmq::context_t context_;
  std::optional<KeyedSocket> socket_;
  std::uint64_t calls_ = 0;
  std::size_t connects_ = 0;
};

}  // namespace

std::unique_ptr<Arbiter> make_witness_client(const ArbiterSettings& settings,
                                             CurrentCredentials credentials) {
  return std::make_unique<WitnessClient>(settings, std::move(credentials));
}

}  // namespace baton::broker
