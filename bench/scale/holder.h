#pragma once

#include "common/system/random.h"
#include "common/wire/messages.h"

namespace baton::bench {

// A session that takes one lock and keeps it, through failovers too. It is far cheaper than a Client, so that
// what is measured is the broker.
class Holder {
 public:
  static constexpr Duration timeout = std::chrono::seconds(5);  // The library's default.

  explicit Holder(std::size_t number) : name_("holder-" + std::to_string(number)) {}

  // Whatever is still unanswered, with a heartbeat. It lists its hold if `epoch` is new.
  wire::ClientFrame next_frame(wire::Epoch epoch, Time now);

  // Returns whether it has something to send at once. Throws for a loss or a refusal.
  bool take(const wire::BrokerFrame& frame);

  [[nodiscard]] bool has_lock() const { return token_ != 0; }
  [[nodiscard]] bool is_attached_in(wire::Epoch epoch) const {
    return epoch_ == epoch && has_lock() && is_attached_;
  }

  // As the library counts.
  [[nodiscard]] bool has_lost_lease(Time now) const {
    return has_lock() && now > Time(lease_) + timeout * 98 / 100;
  }

 private:
  std::string name_;
  Secret secret_ = random_secret();
  wire::SessionId session_ = 0;
  wire::Epoch epoch_;
  wire::Stamp lease_{};
  wire::Token token_ = 0;
  wire::Stamp granted_{};
  std::uint64_t events_ = 0;  // Taken in this epoch.
  bool is_attached_ = false;
};

}  // namespace baton::bench
