#include <fmt/core.h>

#include "broker/arbiter/arbiter.h"
#include "broker/arbiter/patience.h"
#include "broker/arbiter/witness_messages.h"
#include "common/base/text.h"
#include "common/net/dialer.h"
#include "common/net/keyed_socket.h"
#include "common/system/clock.h"
#include "common/wire/codec.h"

namespace baton::broker {
namespace {

using Call = Patience::Call;

class WitnessClient final : public Arbiter {
 public:
  WitnessClient(const ArbiterSettings& settings, CurrentCredentials credentials)
      : address_(settings.endpoints.front()),
        group_(settings.group),
        credentials_(std::move(credentials)),
        dialer_(address_, looked_up_) {}

  Roster read() override { return ask({}, {}, Call::quick); }
  Roster swap(const Roster& expected, const Roster& next) override {
    return ask(expected, next, Call::quick);
  }

  // A witness stores the record even when a swap leaves it as it was.
  void test_write(const Roster& current) override { ask(current, current, Call::slow); }

 private:
  Roster ask(const Roster& expected, const Roster& next, Call call) {
    if (!socket_) call = Call::slow;
    const Time start = BootClock::now();
    deadline_ = start + patience_.for_a(call);
    try {
      if (!socket_) connect();
      Roster roster = exchange({++calls_, group_, expected, next});
      patience_.answered(call, BootClock::now() - start);
      return roster;
    } catch (const std::exception& error) {
      socket_.reset();  // The connection may be half open, and the name may have moved.
      dialer_.silent();
      throw ArbiterError(
          fmt::format("the arbiter, witness {}, cannot be used: {}", escaped(address_.text()), error.what()));
    }
  }

  // Only the first lookup is waited for. After that a name server that stalls cannot delay a failover.
  void connect() {
    for (dialer_.poll(); !dialer_.current(); dialer_.poll()) {
      std::vector<zmq::pollitem_t> items{{nullptr, looked_up_->fd(), ZMQ_POLLIN, 0}};
      if (!wait_for(items)) throw std::runtime_error(dialer_.failure());
      looked_up_->clear();
    }
    socket_.emplace(context_, zmq::socket_type::dealer, *dialer_.current(),
                    credentials_ ? credentials_() : std::nullopt);
  }

  // Waits for a moment. Returns false if there is no time left.
  bool wait_for(std::vector<zmq::pollitem_t>& items) {
    const Time now = BootClock::now();
    const std::chrono::milliseconds timeout(std::min(poll_timeout(deadline_, now), 100));
    return despite_signals([&] { return zmq::poll(items, timeout); }) != 0 ||
           (now < deadline_ && !interrupted());
  }

  void await(short event) {
    std::vector<zmq::pollitem_t> items{{socket_->socket().handle(), 0, event, 0},
                                       {socket_->monitor().handle(), 0, ZMQ_POLLIN, 0}};
    if (!wait_for(items) || (items.front().revents == 0 && BootClock::now() >= deadline_)) {
      patience_.ran_out();
      throw std::runtime_error("it does not answer");
    }
    socket_->review();
    if (socket_->trouble() == KeyedSocket::Trouble::refused)
      throw std::runtime_error("it refuses this broker's key, which needs the role broker in its [[keys]]");
    if (socket_->trouble() == KeyedSocket::Trouble::hung_up)
      throw std::runtime_error(
          "it hangs up in the handshake: does its key have the role broker in our [[keys]]?");
    if (!socket_->is_refused()) return;
    if (!dialer_.refused()) throw std::runtime_error("it does not answer");
    connect();
  }

  Roster exchange(const witness::Ask& ask) {
    const std::string request = witness::encode(ask);
    while (!try_send(socket_->socket(), request)) await(ZMQ_POLLOUT);
    zmq::message_t reply;
    while (!try_receive(socket_->socket(), reply)) await(ZMQ_POLLIN);
    dialer_.heard();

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
  std::shared_ptr<Doorbell> looked_up_ = std::make_shared<Doorbell>();
  Dialer dialer_;
  zmq::context_t context_;
  std::optional<KeyedSocket> socket_;
  Patience patience_;
  Time deadline_;  // Of the call in hand.
  std::uint64_t calls_ = 0;
};

}  // namespace

std::unique_ptr<Arbiter> make_witness_client(const ArbiterSettings& settings,
                                             CurrentCredentials credentials) {
  return std::make_unique<WitnessClient>(settings, std::move(credentials));
}

}  // namespace baton::broker
