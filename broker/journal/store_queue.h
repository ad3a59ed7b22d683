#pragma once

#include <utility>
#include <vector>

#include "broker/journal/records.h"

namespace baton::broker {

// What a broker finds in its data folder.
struct Stored {
  std::uint64_t broker = 0;  // Its random id, which also names a group that it founds.
  Ledger ledger;
  Duration clock_offset{};  // Group time less this machine's boot clock.
  bool rebooted = false;    // Since the last write, so group time has stood still.
};

// Changes to write in one transaction.
struct StoreBatch {
  bool replaces_all = false;
  std::vector<Change> changes;
  std::uint64_t ticket = 0;  // Reported back once this and every earlier batch are on disk.
  Duration clock_offset{};   // Group time less this machine's boot clock.
};

// The core's side of the store: what is still to be written, and how far the disk has come.
class StoreQueue {
 public:
  explicit StoreQueue(Ledger ledger) : ledger_(std::move(ledger)) {}

  // What the store will have once everything is written.
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

  void push(const Change& change) {
    ledger_.apply(change);
    unwritten_.changes.push_back(change);
    ++last_ticket_;
  }

  // Takes what belongs in the store.
  void replace(const Ledger& ledger) {
    ledger_ = {};
    unwritten_ = {.replaces_all = true};
    push(ledger.group);
    for (const auto& [id, session] : ledger.sessions) push(session);
    for (const auto& [key, claim] : ledger.claims) {
      if (claim.stored) push(claim);
    }
  }

  [[nodiscard]] bool has_batch() const { return !unwritten_.changes.empty(); }
  StoreBatch take_batch(Duration clock_offset) {
    unwritten_.ticket = last_ticket_;
    unwritten_.clock_offset = clock_offset;
    return std::exchange(unwritten_, {});
  }

  // `failure` says why the store cannot get further, or is empty.
  void report(std::uint64_t stored_ticket, std::string failure) {
    stored_ticket_ = stored_ticket;
    failure_ = std::move(failure);
  }

  [[nodiscard]] std::uint64_t last_ticket() const { return last_ticket_; }
  [[nodiscard]] bool is_stored(std::uint64_t ticket) const { return ticket <= stored_ticket_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  Ledger ledger_;
  StoreBatch unwritten_;
  std::uint64_t last_ticket_ = 0;
  std::uint64_t stored_ticket_ = 0;
  std::string failure_;
};

}  // namespace baton::broker
