#pragma once

#include <algorithm>
#include <utility>

#include "broker/base/group_time.h"
#include "common/wire/messages.h"

namespace baton::broker {

// How long a session lives without another heartbeat, and which heartbeat its client may rely on.
class Lease {
 public:
  // It is `group_never` before the epoch serves clients, and after the session has closed.
  [[nodiscard]] GroupTime ends() const { return ends_; }
  void extend_to(GroupTime ends) { ends_ = ends; }
  void stop() { ends_ = group_never; }

  // A heartbeat is confirmed to its client only after it has committed.
  void confirm(wire::Stamp heartbeat) { confirmation_ = std::max(confirmation_, heartbeat); }
  [[nodiscard]] bool has_confirmation() const { return confirmation_ != wire::Stamp{}; }
  wire::Stamp take_confirmation() { return std::exchange(confirmation_, {}); }

 private:
  GroupTime ends_ = group_never;
  wire::Stamp confirmation_{};
};

}  // namespace baton::broker
