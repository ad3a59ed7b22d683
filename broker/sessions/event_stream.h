#pragma once

#include <utility>

#include "broker/base/group_time.h"
#include "common/wire/messages.h"
#include "common/wire/outbox.h"

namespace baton::broker {

// The sending end of a session's numbered events. It counts the memory of those that are unacknowledged.
class EventStream {
 public:
  explicit EventStream(wire::SessionId session) { outbox_.set_pace({.seed = session}); }

  // An event counts from when it is decided, and is pushed once it has committed.
  void reserve(const wire::Event& event);
  void push(wire::Event&& event) { outbox_.push(std::move(event)); }
  void acknowledge(std::uint64_t number, GroupTime now);

  [[nodiscard]] std::size_t size() const { return outbox_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  [[nodiscard]] bool has_unheard_revocation() const { return revocations_ != 0; }

  // Returns true only once until the client has caught up, so that a backlog is logged once.
  bool note_backlog() { return !std::exchange(backlog_noted_, true); }

  [[nodiscard]] bool can_send() const { return outbox_.can_send(); }
  void send(wire::Events& frame, GroupTime now) { frame.first = outbox_.send(frame.items, now); }
  [[nodiscard]] GroupTime resend_at() const { return outbox_.resend_at(); }
  [[nodiscard]] bool is_stalled() const { return outbox_.is_stalled(); }
  void repeat_if_due(GroupTime now) { outbox_.repeat_if_due(now); }
  void rewind() { outbox_.rewind(); }

 private:
  Outbox<wire::Event, GroupTime> outbox_;
  std::size_t bytes_ = 0;
  std::uint32_t revocations_ = 0;
  bool backlog_noted_ = false;
};

}  // namespace baton::broker
