#pragma once

#include <algorithm>

#include "broker/base/group_time.h"
#include "common/wire/messages.h"

namespace baton::broker {

// Relates a client's own clock to group time, by the newest frame that has come from it.
class ClientClock {
 public:
  // Returns false for a frame that a newer one has overtaken.
  bool note_frame(wire::Stamp stamp, GroupTime now) {
    if (stamp < newest_) return false;
    newest_ = stamp;
    heard_ = now;
    return true;
  }

  [[nodiscard]] wire::Stamp newest_stamp() const { return newest_; }
  [[nodiscard]] GroupTime heard() const { return heard_; }

  // The group time of an earlier moment on the client's clock. It is too late by one trip over the network.
  [[nodiscard]] GroupTime time_of(wire::Stamp moment) const {
    return heard_ - std::clamp(newest_ - moment, Duration{}, greatest_age);
  }

 private:
  wire::Stamp newest_{};
  GroupTime heard_;
};

}  // namespace baton::broker
