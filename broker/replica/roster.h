#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "common/wire/validate.h"

namespace baton::broker {

// Random, and kept in the data folder, so that a wiped broker is a stranger.
using BrokerId = std::uint64_t;

// The arbiter's record: who may take over. All zeros while there is none.
struct Roster {
  wire::Epoch epoch;
  std::uint64_t version = 0;  // Rises with each swap.
  BrokerId primary = 0;
  std::vector<BrokerId> standbys;  // In sync. Sorted.
  BATON_FIELDS(epoch, version, primary, standbys)

  bool operator==(const Roster&) const = default;

  // The top of the version tells the rosters of one arrangement from those of another, in a way that an
  // arbiter of release 0.1 keeps too. It is 0 until the group's first change.
  static constexpr unsigned series_shift = 32;
  [[nodiscard]] std::uint64_t series() const { return version >> series_shift; }

  [[nodiscard]] bool empty() const { return version == 0; }
  [[nodiscard]] bool has_standby(BrokerId id) const {
    return std::find(standbys.begin(), standbys.end(), id) != standbys.end();
  }
  [[nodiscard]] bool names(BrokerId id) const { return primary == id || has_standby(id); }
  [[nodiscard]] bool is_older_than(const Roster& other) const {
    return std::pair(epoch.number, version) < std::pair(other.epoch.number, other.version);
  }
};

// A read, or with `next`, a compare-and-swap. Either is answered with the record as it then stands.
struct ArbiterRequest {
  Roster expected;
  std::optional<Roster> next;
  bool tests_write = false;  // After a read, find out whether a swap would work.
  std::string arbiter;       // As --arbiter takes it.
  std::uint64_t call = 0;
};

struct ArbiterReply {
  Roster roster;
  Problem failure;  // If set there was no answer, and a swap may yet land.
  Problem write_failure;
  std::uint64_t call = 0;
};

}  // namespace baton::broker
