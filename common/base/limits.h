// The limits that are part of the protocol, so that both ends can check them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/base/time.h"

namespace baton::limits {

inline constexpr std::size_t name_bytes = 1024;
inline constexpr std::size_t value_bytes = 1024;
inline constexpr std::size_t names_at_once = 128;
inline constexpr std::size_t holders_watched = 64;  // The newest.
inline constexpr std::size_t label_bytes = 256;
inline constexpr std::size_t once_key_bytes = 256;
inline constexpr std::size_t reason_bytes = 256;
inline constexpr std::size_t pauses = 1000;
inline constexpr std::size_t item_bytes = 128;
inline constexpr std::uint32_t items = 1024;
inline constexpr std::uint32_t permits_at_once = 1024;
inline constexpr std::uint32_t rate_count = 1'000'000;
inline constexpr std::int32_t priority = 100;                     // Either way.
inline constexpr std::size_t frame_bytes = std::size_t{1} << 20;  // Every broker takes this much.
inline constexpr std::size_t relayed_frame_bytes = 1'000'000;     // It leaves room for the bundle.
inline constexpr std::size_t frame_depth = 10;
inline constexpr std::size_t items_per_frame = 256;
inline constexpr std::size_t items_in_flight = 4096;
inline constexpr std::size_t list_items_per_frame = 2 * items_in_flight;  // In all of a client's lists.
inline constexpr std::size_t claims_per_session = 2'000'000;

inline constexpr Duration shortest_session_timeout = std::chrono::milliseconds(100);
inline constexpr Duration shortest_ttl = std::chrono::milliseconds(1);
inline constexpr Duration longest_ttl = std::chrono::hours(24 * 365);
inline constexpr Duration longest_grace = std::chrono::hours(24);
inline constexpr Duration longest_remember = 2 * longest_ttl;

// JSON and SQL keep integers below this exactly.
inline constexpr std::uint64_t token_bound = std::uint64_t{1} << 53;

// A client cannot use up the tokens: it may raise the counter only a little past this.
inline constexpr std::uint64_t free_raise_bound = token_bound / 2;

}  // namespace baton::limits
