// A rank is a wait's exact time of arrival. Its client keeps it, to get the same place in a later epoch.
#pragma once

#include <algorithm>
#include <optional>

#include "broker/journal/records.h"

namespace baton::broker {

inline constexpr int rank_time_bits = 52;

// A rank is never 0.
inline std::uint64_t rank_of(GroupTime arrival, const GroupRecord& group) {
  return group.timeline << rank_time_bits | std::max<Duration::rep>(arrival.time_since_epoch().count(), 1);
}

// Group time stands still through a reboot, so a rank from another timeline means nothing.
inline std::optional<GroupTime> arrival_of(std::uint64_t rank, const GroupRecord& group) {
  const GroupTime arrival(Duration(rank % (std::uint64_t{1} << rank_time_bits)));
  if (rank != rank_of(arrival, group)) return std::nullopt;
  return arrival;
}

}  // namespace baton::broker
