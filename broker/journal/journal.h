#pragma once

#include <array>
#include <concepts>
#include <deque>
#include <functional>
#include <optional>

#include "broker/base/refusal.h"
#include "broker/journal/store_queue.h"

namespace baton::broker {

// How safe the changes so far must be before something may follow from them.
enum class Commit : std::uint8_t {
  plain,     // An ordinary hold or wait, which its client also remembers. Acknowledged only in sync mode.
  mirrored,  // A lease, an expiry or a check. A fresh acknowledgement shows that nobody has taken over.
  stored,    // A fact that no client could restore. On disk here and at every standby.
};

// How far a standby has come in the numbered changes.
struct Progress {
  std::uint64_t applied = 0;
  std::uint64_t stored = 0;
  BATON_FIELDS(applied, stored)
};

// Stands for the state that an epoch starts from, so that a progress of 0 means nothing at all.
inline constexpr std::uint64_t first_position = 1;

// A primary's numbered changes, and the work that waits for them to commit.
class Journal {
 public:
  Journal(StoreQueue& store, bool sync) : store_(store), sync_(sync) {}

  // Whether plain changes are worth building.
  [[nodiscard]] bool is_mirrored() const { return mirrored_; }
  [[nodiscard]] bool is_sync() const { return sync_; }
  void append(Change change);
  // As of the last change, committed or not.
  [[nodiscard]] const std::map<std::uint64_t, FactRecord>& facts() const { return store_.ledger().facts; }

  // Runs `action` once all that has been appended has committed, which may be at once.
  void after(Commit commit, std::invocable auto action) {
    if (is_instant(commit)) return action();
    defer(commit, [action = std::move(action)](GroupTime /*now*/) mutable { action(); });
  }

  // The same, for an action that needs the time at which it runs.
  void after(Commit commit, GroupTime now, std::invocable<GroupTime> auto action) {
    if (is_instant(commit)) return action(now);
    defer(commit, std::move(action));
  }

  [[nodiscard]] bool is_instant(Commit commit) const;
  void run_committed(GroupTime now);

  // So much is waiting that whatever clients will repeat anyway should be dropped.
  [[nodiscard]] bool is_congested() const;

  // The answer to whatever needs the disk, while the disk is failing.
  [[nodiscard]] std::optional<Refusal> storage_refusal() const;

  // `slowest` is of the standbys that commits wait for, if there are any.
  void set_standbys(bool any_listening, std::optional<Progress> slowest);
  [[nodiscard]] std::uint64_t position() const { return position_; }

  [[nodiscard]] std::size_t unpublished() const { return unpublished_.size(); }
  [[nodiscard]] bool awaits_unpublished() const;

  // The changes since the last call, which end at position().
  std::vector<Change> take_unpublished() { return std::exchange(unpublished_, {}); }

 private:
  struct Pending {
    std::uint64_t position;
    std::uint64_t ticket;
    std::function<void(GroupTime)> action;
  };

  void defer(Commit commit, std::function<void(GroupTime)> action);
  [[nodiscard]] bool has_committed(Commit commit, const Pending& pending) const;

  StoreQueue& store_;
  bool sync_;
  bool mirrored_ = false;
  std::optional<Progress> slowest_;
  std::uint64_t position_ = first_position;
  std::vector<Change> unpublished_;
  std::array<std::deque<Pending>, 3> pending_;  // For each kind of commit.
};

}  // namespace baton::broker
