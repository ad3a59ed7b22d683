#include "bench/scale/holder.h"

#include <stdexcept>

namespace baton::bench {

wire::ClientFrame Holder::next_frame(wire::Epoch epoch, Time now) {
  const wire::Stamp stamp = now.time_since_epoch();
  if (session_ == 0) return wire::Open{1, secret_, stamp, timeout, "baton-bench, a scale trial"};
  if (epoch.number > epoch_.number) {
    epoch_ = epoch;
    events_ = 0;
    is_attached_ = false;
  }
  wire::Requests frame{epoch_, session_, secret_, stamp, true, events_};
  if (is_attached_) return frame;
  frame.first = 1;
  if (has_lock()) frame.items.emplace_back(wire::ListHold{1, {name_}, token_, granted_});
  frame.items.emplace_back(wire::Attach{});
  if (!has_lock()) frame.items.emplace_back(wire::Acquire{1, {name_}});
  return frame;
}

bool Holder::take(const wire::BrokerFrame& frame) {
  if (const auto* opened = std::get_if<wire::Opened>(&frame); opened != nullptr && session_ == 0) {
    session_ = opened->session;
    epoch_ = opened->epoch;
    lease_ = opened->lease;
    return true;
  }
  if (const auto* refused = std::get_if<wire::Refused>(&frame)) {
    using enum wire::Code;
    if (refused->code == wrong_epoch || refused->code == not_primary || refused->code == not_ready)
      return false;
    throw std::runtime_error("a session was refused: " + refused->text);
  }
  const auto* events = std::get_if<wire::Events>(&frame);
  if (events == nullptr || events->epoch != epoch_) return false;
  lease_ = std::max(lease_, events->lease);
  is_attached_ = is_attached_ || events->ack == 2;
  if (events->items.empty()) return false;
  const auto* granted = std::get_if<wire::Granted>(&events->items.front());
  if (granted == nullptr) throw std::runtime_error("a free lock was refused, or a hold was lost");
  token_ = granted->token;
  granted_ = granted->heard;
  events_ = 1;
  return true;
}

}  // namespace baton::bench
