#include "bench/scale/raw_session.h"

#include <algorithm>

#include "bench/interrupt.h"
#include "common/base/limits.h"
#include "common/wire/codec.h"
#include "tests/support/harness/eventually.h"

namespace baton::bench {

RawSession::RawSession(const std::string& address) {
  socket_.set(zmq::sockopt::rcvtimeo, static_cast<int>(test::patience.count()));
  despite_signals([&] { socket_.connect("tcp://" + address); });
  try_send(socket_, encode(wire::Open{1, secret_, BootClock::now().time_since_epoch(),
                                      std::chrono::seconds(60), "baton-bench, a scale trial"}));
  while (opened_.session == 0) receive();
  exchange({wire::Attach{}});
}

// A broker puts off requests while too many of its events are unacknowledged, so a frame may need repeating.
void RawSession::exchange(std::vector<wire::Request> requests) {
  const std::uint64_t first = sent_ + 1;
  sent_ += requests.size();
  wire::ClientFrame frame =
      wire::Requests{opened_.epoch, opened_.session, secret_, {}, true, 0, first, std::move(requests)};
  auto& sending = std::get<wire::Requests>(frame);
  do {
    sending.stamp = heartbeat_ = std::max(BootClock::now().time_since_epoch(), heartbeat_ + Duration(1));
    sending.ack = events_;
    try_send(socket_, encode(frame));
    while (lease_ < heartbeat_) receive();
  } while (applied_ != sent_);
}

void RawSession::exchange_many(std::size_t count, const std::function<wire::Request()>& next) {
  while (count != 0) {
    std::vector<wire::Request> frame(std::min(count, limits::items_per_frame));
    std::ranges::generate(frame, next);
    count -= frame.size();
    exchange(std::move(frame));
  }
}

void RawSession::poll_until(const char* what, const std::function<bool()>& condition) {
  for (const Time limit = BootClock::now() + test::patience; !condition(); exchange({})) {
    if (BootClock::now() > limit) throw std::runtime_error(std::string("gave up waiting for ") + what);
  }
}

void RawSession::leave() { try_send(socket_, encode(wire::Leave{2, opened_.session, secret_})); }

void RawSession::receive() {
  zmq::message_t body;
  if (!despite_signals([&] { return throw_if_interrupted(), socket_.recv(body); }))
    throw std::runtime_error("the broker stopped answering");
  if (body.empty()) return;
  const wire::BrokerFrame frame = decode_broker_frame(body.to_string_view());
  if (const auto* events = std::get_if<wire::Events>(&frame)) take(*events);
  if (const auto* opened = std::get_if<wire::Opened>(&frame)) opened_ = *opened;
  if (const auto* refused = std::get_if<wire::Refused>(&frame))
    throw std::runtime_error("the broker refused a session: " + refused->text);
}

void RawSession::take(const wire::Events& frame) {
  lease_ = std::max(lease_, frame.lease);
  applied_ = std::max(applied_, frame.ack);
  std::uint64_t number = frame.first;
  for (const wire::Event& event : frame.items) {
    if (number++ != events_ + 1) continue;
    ++events_;
    if (const auto* granted = std::get_if<wire::Granted>(&event)) {
      ++heard_.grants;
      heard_.last_granted = granted->id;
    } else if (std::holds_alternative<wire::Queued>(event)) {
      ++heard_.queued;
    } else if (const auto* denied = std::get_if<wire::Denied>(&event)) {
      if (denied->code != wire::Code::deadlock)
        throw std::runtime_error("an acquire failed: " + denied->text);
      ++heard_.deadlocks;
    } else {
      throw std::runtime_error("a hold was lost");
    }
  }
}

}  // namespace baton::bench
