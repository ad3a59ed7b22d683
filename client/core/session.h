#pragma once

#include "client/core/locator.h"
#include "common/wire/outbox.h"

namespace baton::client {

// One session, from asking for it to losing it: its lease, its heartbeats and its two streams.
class Session {
 public:
  Session(Context& context, Locator& locator) : context_(context), locator_(locator) {}

  [[nodiscard]] bool is_open() const { return id_ != 0; }
  [[nodiscard]] bool is_wanted() const { return is_open() || open_call_ != 0; }
  [[nodiscard]] wire::SessionId id() const { return id_; }
  [[nodiscard]] const Secret& secret() const { return secret_; }
  [[nodiscard]] wire::Epoch epoch() const { return epoch_; }
  [[nodiscard]] Time lease_end() const { return lease_end_; }

  // The connect timeout restarts whenever the broker takes a request, or a long backlog would trip it.
  [[nodiscard]] Time patient_until() const { return patient_until_; }

  // Starts to open one, unless that is done or under way.
  void want();
  [[nodiscard]] bool is_opening(Id call) const { return call != 0 && call == open_call_; }
  void opened(const wire::Opened& reply);
  void forget();

  // Starts both streams afresh. The list and Attach must follow.
  void begin_epoch(wire::Epoch epoch);

  // The primary was found again, and may have missed anything.
  void resend();

  void beat_now() { next_beat_ = context_.now; }

  // Dropped without an open session: whatever matters is sent again when an epoch begins.
  void send(wire::Request&& request);

  // Takes the lease and the acknowledgement, and returns how many of the events are repeats or too early.
  std::size_t receive(const wire::Events& frame);

  void flush();
  [[nodiscard]] Time deadline() const;

 private:
  void extend_lease(wire::Stamp heartbeat);

  Context& context_;
  Locator& locator_;
  wire::SessionId id_ = 0;
  Secret secret_;
  Id open_call_ = 0;
  wire::Epoch epoch_;
  Time lease_end_;
  unsigned opens_sent_ = 0;
  Time next_beat_ = never;  // Or while opening, the next Open.
  Time patient_until_;

  Outbox<wire::Request> requests_;
  std::uint64_t received_ = 0;
  std::uint64_t reported_ = 0;
  std::uint64_t long_list_end_ = 0;  // The first heartbeat went before this Attach, and so was ignored.
  bool must_acknowledge_ = false;
};

}  // namespace baton::client
