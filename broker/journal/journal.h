#pragma once

#include <deque>
#include <functional>

#include "broker/journal/store_queue.h"

namespace baton::broker {

// How safe the changes so far must be before something may follow from them.
enum class Commit : std::uint8_t {
  plain,     // An ordinary hold or wait, which its client also remembers.
  mirrored,  // A lease, an expiry or a check: only the true primary may answer.
  stored,    // A fact that no client could restore.
};

// A primary's changes, in order, and the work that waits for them to commit.
class Journal {
 public:
  explicit Journal(StoreQueue& store) : store_(store) {}

  // Whether plain changes are worth building.
  [[nodiscard]] bool is_mirrored() const { return false; }
  void append(Change change);

  [[nodiscard]] bool is_instant(Commit commit) const { return commit != Commit::stored; }

  // Runs `action` once all that has been appended has committed, which may be at once.
  void after(Commit commit, std::function<void()> action);
  void run_committed();

  [[nodiscard]] const std::string& store_failure() const { return store_.failure(); }

 private:
  struct Pending {
    std::uint64_t ticket;
    std::function<void()> action;
  };

  StoreQueue& store_;
  std::deque<Pending> awaiting_store_;
};

}  // namespace baton::broker
