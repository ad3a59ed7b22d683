#include "bench/scale/raw_sessions.h"

#include <algorithm>

#include "bench/interrupt.h"
#include "common/base/limits.h"
#include "common/net/sockets.h"
#include "common/wire/codec.h"
#include "tests/support/harness/eventually.h"

namespace baton::bench {
namespace {

// Within a listener's backlog, past which a connection would wait a second to try again.
constexpr std::size_t connections_at_once = 64;

void take(RawSessions::Session& session, const wire::Events& frame) {
  session.lease = std::max(session.lease, frame.lease);
  session.applied = std::max(session.applied, frame.ack);
  std::uint64_t number = frame.first;
  for (const wire::Event& event : frame.items) {
    if (number++ != session.events + 1) continue;
    ++session.events;
    if (const auto* granted = std::get_if<wire::Granted>(&event)) {
      ++session.grants;
      session.last_granted = granted->id;
    } else if (std::holds_alternative<wire::Queued>(event)) {
      ++session.queued;
    } else if (const auto* denied = std::get_if<wire::Denied>(&event)) {
      if (denied->code != wire::Code::deadlock)
        throw std::runtime_error("an acquire failed: " + denied->text);
      ++session.deadlocks;
    } else {
      throw std::runtime_error("a hold was lost");
    }
  }
}

}  // namespace

// A ROUTER can connect to one address many times, and takes half the descriptors that DEALERs would.
struct RawSessions::Socket {
  zmq::context_t context;
  zmq::socket_t router = make_socket(context, zmq::socket_type::router);
};

RawSessions::RawSessions(const std::string& address, std::size_t count)
    : socket_(std::make_unique<Socket>()), sessions_(count) {
  socket_->router.set(zmq::sockopt::rcvtimeo, static_cast<int>(test::patience.count()));
  for (std::size_t first = 0; first < count; first += connections_at_once) {
    const std::size_t end = std::min(count, first + connections_at_once);
    for (std::size_t index = first; index < end; ++index) {
      socket_->router.set(zmq::sockopt::connect_routing_id, std::to_string(index));
      despite_signals([&] { socket_->router.connect("tcp://" + address); });
      send_frame(index, wire::Open{1, sessions_[index].secret, BootClock::now().time_since_epoch(),
                                   std::chrono::seconds(60), "baton-bench, a scale trial"});
    }
    for (std::size_t index = first; index < end; ++index) {
      while (sessions_[index].opened.session == 0) receive();
      send(index, {wire::Attach{}});
    }
    for (std::size_t index = first; index < end; ++index) await_answer(index);
  }
}

RawSessions::~RawSessions() = default;

void RawSessions::send(std::size_t index, std::vector<wire::Request> requests) {
  Session& session = sessions_[index];
  const std::uint64_t first = session.requests + 1;
  session.requests += requests.size();
  session.last_frame = wire::Requests{
      session.opened.epoch, session.opened.session, session.secret, {}, true, 0, first, std::move(requests)};
  send_last_frame(index);
}

void RawSessions::send_last_frame(std::size_t index) {
  Session& session = sessions_[index];
  auto& frame = std::get<wire::Requests>(session.last_frame);
  frame.stamp = session.heartbeat =
      std::max(BootClock::now().time_since_epoch(), session.heartbeat + Duration(1));
  frame.ack = session.events;
  send_frame(index, session.last_frame);
}

// A broker puts off requests while too many of its events are unacknowledged.
void RawSessions::await_answer(std::size_t index) {
  for (const Session& session = sessions_[index];; send_last_frame(index)) {
    while (session.lease < session.heartbeat) receive();
    if (session.applied == session.requests) return;
  }
}

void RawSessions::exchange(std::vector<wire::Request> requests) {
  send(0, std::move(requests));
  await_answer(0);
}

void RawSessions::exchange_many(std::size_t count, const std::function<wire::Request()>& next) {
  while (count != 0) {
    std::vector<wire::Request> frame(std::min(count, limits::items_per_frame));
    std::ranges::generate(frame, next);
    count -= frame.size();
    exchange(std::move(frame));
  }
}

void RawSessions::poll_until(const char* what, const std::function<bool()>& condition) {
  for (const Time limit = BootClock::now() + test::patience; !condition(); exchange({})) {
    if (BootClock::now() > limit) throw std::runtime_error(std::string("gave up waiting for ") + what);
  }
}

void RawSessions::leave(std::size_t index) {
  send_frame(index, wire::Leave{2, sessions_[index].opened.session, sessions_[index].secret});
}

void RawSessions::send_frame(std::size_t index, const wire::ClientFrame& frame) {
  try_send(socket_->router, std::to_string(index), zmq::send_flags::sndmore);
  try_send(socket_->router, encode(frame));
}

void RawSessions::receive() {
  zmq::message_t route;
  zmq::message_t body;
  if (!despite_signals([&] { return throw_if_interrupted(), socket_->router.recv(route); })) {
    throw std::runtime_error("the broker stopped answering");
  }
  if (!try_receive(socket_->router, body) || body.empty()) return;
  Session& session = sessions_.at(std::stoul(route.to_string()));
  const wire::BrokerFrame frame = decode_broker_frame(body.to_string_view());
  if (const auto* events = std::get_if<wire::Events>(&frame)) take(session, *events);
  if (const auto* opened = std::get_if<wire::Opened>(&frame)) session.opened = *opened;
  if (const auto* refused = std::get_if<wire::Refused>(&frame)) {
    throw std::runtime_error("the broker refused a session: " + refused->text);
  }
}

}  // namespace baton::bench
