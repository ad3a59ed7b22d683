#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "broker/journal/records.h"
#include "common/wire/validate.h"

namespace baton::broker {

// Whether a data folder is where it last got new records. If not, the original may still be in use.
enum class Origin : std::uint8_t {
  home = 0,
  moved = 1,   // It has another address, or is a copy that was made after a clean stop.
  copied = 2,  // From a broker that was running or had crashed, so it may lack commits.
};

// What a broker stores for itself alone.
struct LocalFacts {
  std::uint64_t cap_epoch = 0;
  Duration cap{};                  // The longest session that the primary of that epoch would open.
  std::uint64_t forced_epoch = 0;  // One more than its stored epoch, when it was last told to take over.
  BATON_FIELDS(cap_epoch, cap, forced_epoch)
  bool operator==(const LocalFacts&) const = default;
};

// What a broker finds in its data folder.
struct Stored {
  std::uint64_t broker = 0;  // Its random id, which also names a group that it founds.
  Ledger ledger;
  GroupClock clock;
  bool rebooted = false;  // Since the last write, so group time has stood still.
  GroupTime last_commit;
  LocalFacts local;

  // Away from home, `broker` is a new id. The first batch with changes makes this the folder's home.
  Origin origin = Origin::home;
  std::uint64_t former_broker = 0;
};

// Changes to write in one transaction.
struct StoreBatch {
  bool replaces_all = false;
  std::vector<Change> changes;
  std::uint64_t ticket = 0;  // Reported back once this and every earlier batch are on disk.
  GroupClock clock;
  std::optional<LocalFacts> local;
};

// The core's side of the store: what is still to be written, and how far the disk has come.
class StoreQueue {
 public:
  StoreQueue(Ledger ledger, const LocalFacts& local) : ledger_(std::move(ledger)), local_(local) {}

  // What the store will have once everything is written.
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] const LocalFacts& local() const { return local_; }
  [[nodiscard]] bool has_had_changes() const { return has_had_changes_; }

  void set_local(const LocalFacts& local) {
    if (local == local_) return;
    unwritten_.local = local_ = local;
    ++last_ticket_;
  }

  void push(const Change& change) {
    ledger_.apply(change);
    unwritten_.changes.push_back(change);
    has_had_changes_ = true;
    ++last_ticket_;
  }

  // Takes what belongs in the store.
  void replace(const Ledger& ledger) {
    ledger_ = {};
    unwritten_ = {.replaces_all = true, .local = unwritten_.local};
    push(ledger.group);
    for (const auto& [id, session] : ledger.sessions) push(session);
    for (const auto& [key, claim] : ledger.claims) {
      if (claim.stored) push(claim);
    }
    for (const auto& [key, fact] : ledger.facts) push(fact);
  }

  [[nodiscard]] bool has_batch() const { return !unwritten_.changes.empty() || unwritten_.local; }
  StoreBatch take_batch(GroupClock clock) {
    unwritten_.ticket = last_ticket_;
    unwritten_.clock = clock;
    return std::exchange(unwritten_, {});
  }

  // `failure` says why the store cannot get further.
  void report(std::uint64_t stored_ticket, Problem failure) {
    stored_ticket_ = stored_ticket;
    failure_ = std::move(failure);
  }

  [[nodiscard]] std::uint64_t last_ticket() const { return last_ticket_; }
  [[nodiscard]] bool is_stored(std::uint64_t ticket) const { return ticket <= stored_ticket_; }
  [[nodiscard]] const Problem& failure() const { return failure_; }

 private:
  Ledger ledger_;
  LocalFacts local_;
  bool has_had_changes_ = false;
  StoreBatch unwritten_;
  std::uint64_t last_ticket_ = 0;
  std::uint64_t stored_ticket_ = 0;
  Problem failure_;
};

}  // namespace baton::broker
