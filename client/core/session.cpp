#include "client/core/session.h"

namespace baton::client {

void Session::want() {
  if (is_wanted()) return;
  open_call_ = context_.next_id();
  secret_ = context_.config.make_secret();
  opens_sent_ = 0;
  next_beat_ = context_.now;
}

void Session::opened(const wire::Opened& reply) {
  id_ = reply.session;
  open_call_ = 0;
  extend_lease(reply.lease);
}

void Session::forget() {
  id_ = 0;
  open_call_ = 0;
  lease_end_ = {};
  locator_.set_lease_awaited(false);
  begin_epoch({});
  next_beat_ = never;
}

void Session::begin_epoch(wire::Epoch epoch) {
  epoch_ = epoch;
  requests_ = {};
  received_ = reported_ = long_list_end_ = 0;
  must_acknowledge_ = false;
  next_beat_ = context_.now;
}

void Session::resend() {
  requests_.rewind();
  if (next_beat_ != never) next_beat_ = context_.now;
}

void Session::send(wire::Request&& request) {
  if (!is_open()) return;
  const bool is_attach = std::holds_alternative<wire::Attach>(request);
  requests_.push(std::move(request));
  if (is_attach && requests_.size() > limits::items_in_flight) long_list_end_ = requests_.size();
}

// The broker counts from when it received the heartbeat, so counting from its sending gives up first.
void Session::extend_lease(wire::Stamp heartbeat) {
  locator_.set_lease_awaited(false);
  lease_end_ =
      std::max(lease_end_, context_.time_of(heartbeat) + less_drift(context_.config.session_timeout));
}

std::size_t Session::receive(const wire::Events& frame) {
  if (frame.lease != wire::Stamp{}) {
    extend_lease(frame.lease);
    locator_.note_round_trip(context_.now - context_.time_of(frame.lease));
  }
  const std::size_t backlog = requests_.size();
  requests_.acknowledge(frame.ack, context_.now);
  if (requests_.size() < backlog) patient_until_ = context_.now + context_.config.connect_timeout;

  if (long_list_end_ != 0 && requests_.acknowledged() >= long_list_end_) {
    long_list_end_ = 0;
    next_beat_ = context_.now;
  }

  const std::size_t count = frame.items.size();
  const std::size_t stale =
      frame.first > received_ + 1 ? count : std::min(count, received_ + 1 - frame.first);
  received_ += count - stale;
  must_acknowledge_ = must_acknowledge_ || stale != 0 || received_ - reported_ >= limits::items_per_frame;
  return stale;
}

void Session::flush() {
  const std::optional<Link> primary = locator_.primary();
  if (!primary) return;
  const Config& config = context_.config;
  const wire::Stamp stamp = context_.stamp_of(context_.now);
  bool beat_due = next_beat_ <= context_.now;
  if (!is_open()) {
    if (!beat_due || locator_.groups().settled_at() > context_.now) return;
    next_beat_ = context_.now + std::min(locator_.pause_after(opens_sent_++), config.session_timeout / 4);
    return locator_.send(*primary, wire::Open{open_call_, secret_, stamp, config.session_timeout,
                                              config.label, config.release_on_disconnect});
  }
  if (beat_due) next_beat_ = context_.now + config.session_timeout / 4;
  requests_.set_pace(locator_.pace());
  requests_.repeat_if_due(context_.now);
  while (requests_.can_send() || beat_due || must_acknowledge_) {
    wire::Requests frame{epoch_, id_, secret_, stamp, false, received_};
    frame.first = requests_.send(frame.items, context_.now);
    // On the last frame, since a heartbeat counts only after the whole list, or a good part of a long one.
    frame.heartbeat = !requests_.can_send() && std::exchange(beat_due, false);
    if (frame.heartbeat) locator_.set_lease_awaited(true);
    reported_ = received_;
    must_acknowledge_ = false;
    if (frame.heartbeat || !frame.items.empty()) {
      locator_.send(*primary, std::move(frame));
    } else {
      context_.output.frames.emplace_back(*primary, std::move(frame));
    }
  }
}

Time Session::deadline() const {
  const Time lapse = is_open() ? lease_end_ : never;
  if (!locator_.primary()) return lapse;
  if (!is_open()) return std::max(next_beat_, locator_.groups().settled_at());
  return std::min({lapse, next_beat_, requests_.resend_at()});
}

}  // namespace baton::client
