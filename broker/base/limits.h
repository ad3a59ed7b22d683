#pragma once

#include "common/base/limits.h"

namespace baton::broker {

// The limits that an operator can set. Each refuses only what is new, so a broker that restarts with a lower
// limit keeps every session and hold.
struct Limits {
  Duration session_timeout = std::chrono::seconds(60);
  Duration earlier_session_timeout = std::chrono::seconds(60);  // Assumed where the true cap is not known.
  std::size_t sessions = 250'000;
  std::size_t direct_sessions =
      SIZE_MAX;  // Those with no relay, for which there are only so many descriptors.
  std::size_t sessions_per_connection = 64;
  std::size_t sessions_per_relay = 20'000;
  std::size_t claims = 8'000'000;
  std::size_t claims_per_session = limits::claims_per_session;
  std::size_t watches = 1'000'000;
  std::size_t watches_per_session = 10'000;
  std::size_t definitions = 10'000;
  std::size_t remembered = 1'000'000;  // Successes, superseded waits, and grants under a long rate.
  Duration ttl = limits::longest_ttl;
  std::size_t frame_bytes = limits::frame_bytes;
  std::size_t queued_bytes = std::size_t{8} << 20;  // For one client: as events, and again in libzmq.
};

}  // namespace baton::broker
