#pragma once

#include "broker/journal/journal.h"
#include "broker/primary/output.h"
#include "broker/tally/tally.h"
#include "common/limits.h"

namespace baton::broker {

// Each refuses only what is new, so a broker that comes back with a lower one keeps every session and hold.
struct Limits {
  Duration session_timeout = std::chrono::seconds(60);
  Duration earlier_session_timeout = std::chrono::seconds(60);  // Assumed where the true cap is not known.
  std::size_t sessions = 65'536;
  std::size_t sessions_per_connection = 64;
  std::size_t claims = 8'000'000;
  std::size_t claims_per_session = limits::claims_per_session;
  std::size_t watches = 1'000'000;
  std::size_t watches_per_session = 10'000;
  Duration ttl = limits::longest_ttl;
  std::size_t frame_bytes = limits::frame_bytes;
  std::size_t queued_bytes = std::size_t{8} << 20;  // For one client: as events, and again in libzmq.
};

// What the parts of a primary share.
struct Context {
  Journal& journal;
  Output& output;
  Tally& tally;
  Limits limits;
  GroupRecord group;
  Time now;  // Group time, as of the event in hand.
};

}  // namespace baton::broker
