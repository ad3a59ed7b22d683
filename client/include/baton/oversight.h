// What operators do to other clients' locks, and the history of it all.
#pragma once

#include <baton/info.h>

namespace baton {

// With no selector, it chooses all the name's holders.
struct RevokeOptions {
  std::optional<std::uint64_t> token = {};
  std::optional<std::string> holder = {};  // A label, compared exactly.
  std::optional<std::string> waiter = {};

  // For how long a holder may take to stop, up to a day. Revoking it again can shorten that.
  TimeSpan grace = std::chrono::seconds(0);

  // Frees a detached or minimum hold at once. Its holder is not told, and so may overlap the next.
  bool force = false;
};

// What an eviction or a revocation did to one hold or wait.
struct ClaimFate {
  enum class Kind {
    told,       // Its holder has been told to let go.
    runs_out,   // It is detached, and can no longer be renewed.
    stays,      // Its minimum hold keeps it.
    freed,      // It is over.
    dismissed,  // It was a wait, and is over.
  };

  Kind kind = Kind::told;
  std::string label;
  std::uint64_t token = 0;             // 0 for a wait.
  std::chrono::milliseconds within{};  // It passes on in this time at the latest.
};

struct Intervention {
  std::size_t matched = 0;
  std::size_t affected = 0;      // Of an eviction: all but the holds that have no holder left.
  std::vector<ClaimFate> fates;  // The first 20 of each kind.
};

struct HistoryOptions {
  std::optional<TimeSpan> since = {};  // Each is how long ago. A hold counts if any of it lies between them.
  std::optional<TimeSpan> until = {};
  std::size_t last = 100'000;  // Only this many of the newest entries. At most ten million.
  bool exact = false;          // The prefix is a whole name.
};

using WallTime = std::chrono::time_point<std::chrono::system_clock, std::chrono::microseconds>;

enum class HoldEnd { released, expired, ttl, evicted, revoked, preempted };

struct PastHold {
  std::string name;
  std::string label;
  std::string key;  // The name of its client's key. A detached hold loses that in a restart or failover.
  Mode mode = Mode::exclusive;
  std::uint64_t token = 0;
  std::vector<std::string> slots;
  WallTime granted_at;
  std::optional<std::chrono::milliseconds> waited;  // Empty if no member that was asked knows.
  std::chrono::milliseconds held{};
  HoldEnd ended = HoldEnd::released;
};

// What an operator did, such as "revoke", or the group did, such as "failover".
struct PastAction {
  WallTime at;
  std::string action;
  std::string name;  // Or a prefix. It is empty for what concerns the whole group.
  std::string label;
  std::string key;
  std::string detail;  // Safe to print.
};

// A span of which a member lacks some entries.
struct HistoryGap {
  std::string broker;
  WallTime from;
  WallTime until;
  std::string why;  // Safe to print.
};

// Each list is oldest first. Times are by the wall clocks of the members that recorded them.
struct History {
  std::vector<PastHold> holds;
  std::vector<PastAction> actions;
  std::vector<HistoryGap> gaps;
  std::vector<std::string>
      notes;  // What else is missing, such as a member that did not answer. Safe to print.
};

}  // namespace baton
