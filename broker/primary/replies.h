#pragma once

#include "broker/base/output.h"
#include "broker/base/refusal.h"
#include "broker/journal/journal.h"

namespace baton::broker {

// The frames that go to a connection outside any session's stream. A client repeats its question until it has
// an answer, so an overloaded broker may drop one.
class Replies {
 public:
  Replies(wire::Epoch epoch, Journal& journal, Output& output)
      : epoch_(epoch), journal_(journal), output_(output) {}

  void refuse_call(const Route& route, wire::Id call, Refusal refusal) {
    output_.send(route, wire::Refused{refusal.code, std::move(refusal.text), call, epoch_});
  }

  void refuse_session(const Route& route, wire::SessionId session, Refusal refusal) {
    output_.send(route, wire::Refused{refusal.code, std::move(refusal.text), 0, epoch_, session});
  }

  // Sends the frame once the standbys have shown that this broker is still the primary.
  void send_if_still_primary(const Route& route, wire::BrokerFrame frame) {
    if (journal_.is_congested()) return;
    journal_.after(Commit::mirrored, [this, route, frame = std::move(frame)]() mutable {
      output_.send(route, std::move(frame));
    });
  }

  void answer(const Route& route, wire::Id call, bool yes) {
    send_if_still_primary(route, wire::Answer{call, epoch_, yes});
  }

  [[nodiscard]] wire::Epoch epoch() const { return epoch_; }

 private:
  wire::Epoch epoch_;
  Journal& journal_;
  Output& output_;
};

}  // namespace baton::broker
