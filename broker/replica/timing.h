#pragma once

#include "common/base/time.h"

namespace baton::broker::timing {

inline constexpr Duration beat = std::chrono::milliseconds(50);

// A member counts as gone after this long without a word, or sooner if its connection has closed too.
// The same for a takeover and for dropping a standby, since either holds up every heartbeat.
inline constexpr Duration silence = std::chrono::milliseconds(1000);
inline constexpr Duration closed_silence = std::chrono::milliseconds(200);

// A disk that takes longer over a write counts as stuck.
inline constexpr Duration store_lag = std::chrono::seconds(3);

// With no arbiter, a standby trusts that it is in sync for the first of these after it sent what
// the primary last answered, so the primary must not carry on alone before the second.
inline constexpr Duration unarbitrated_trust = std::chrono::milliseconds(1900);
inline constexpr Duration unarbitrated_drop = std::chrono::milliseconds(2000);

// A client needs half a second to give up on a primary, so it must start looking well within that trust.
inline constexpr Duration unarbitrated_alarm = std::chrono::milliseconds(250);

}  // namespace baton::broker::timing
