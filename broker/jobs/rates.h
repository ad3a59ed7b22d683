#pragma once

#include <deque>

#include "broker/jobs/definitions.h"
#include "broker/table/lock_table.h"

namespace baton::broker {

// Grants under a longer span than this are stored. Those under a shorter one are not, so a new epoch assumes
// that the last one used the whole rate, for as long as any client could still hear it.
inline constexpr Duration longest_unstored_span = std::chrono::seconds(5);

// Remembers each name's recent grants under a rate, and holds back the wait that would be one too many.
class Rates {
 public:
  // A rate that applies to one of a claim's names.
  struct Use {
    std::string name;
    wire::Rate rate;
  };

  Rates(LockTable& table, Journal& journal, Facts& facts, const Definitions& definitions, bool is_first_epoch)
      : table_(table),
        journal_(journal),
        facts_(facts),
        definitions_(definitions),
        is_first_epoch_(is_first_epoch) {}

  // Call this before each grant pass, and never during a recovery.
  void advance(GroupTime now) {
    if (recovered_at_ == group_never) start(now);
    if (deadline() <= now) run_timers(now);
  }
  [[nodiscard]] GroupTime deadline() const { return timers_.empty() ? group_never : timers_.begin()->first; }

  [[nodiscard]] std::vector<Use> uses_of(const Claim& claim) const {
    return definitions_.empty() && claim.job() == nullptr ? std::vector<Use>{} : find_uses(claim);
  }

  // If it is too early for the wait, this has the table look again when it may not be.
  bool allows(const Claim& wait, GroupTime now);
  // For how long at least its rates hold the wait back.
  [[nodiscard]] Duration delay_of(const Claim& wait, GroupTime now) const;

  // Counts a grant from when it commits. Returns how it must commit, which is no less than `commit`.
  Commit count(const std::vector<Use>& uses, Commit commit, const Session& session, GroupTime now);

 private:
  struct Log {
    std::deque<GroupTime> committed;  // Oldest first.
    std::size_t uncommitted = 0;
    wire::Rate widest;             // The greatest count and the longest span that it has been used with.
    std::size_t stored_count = 0;  // The greatest count among its rates whose grants are stored.
    GroupTime look_at = group_never;
    GroupTime timer = group_never;

    // Of its oldest grant. Only stored ones count against the broker's limits, so no more are kept for long.
    [[nodiscard]] Duration lifetime() const {
      return committed.size() > stored_count ? std::min(widest.span, longest_unstored_span) : widest.span;
    }
  };

  [[nodiscard]] std::vector<Use> find_uses(const Claim& claim) const;
  [[nodiscard]] GroupTime ready_at(const Use& use) const;
  static void trim(Log& log, GroupTime now);
  void start(GroupTime now);
  void note_commit(const std::string& name, GroupTime committed);
  void set_timer(const std::string& name, Log& log);
  void run_timers(GroupTime now);

  LockTable& table_;
  Journal& journal_;
  Facts& facts_;
  const Definitions& definitions_;
  bool is_first_epoch_;
  GroupTime recovered_at_ = group_never;
  std::unordered_map<std::string, Log> logs_;
  std::set<std::pair<GroupTime, std::string>> timers_;
};

}  // namespace baton::broker
