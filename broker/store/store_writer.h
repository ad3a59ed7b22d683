#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "broker/store/ledger_store.h"

namespace baton::broker {

// Writes batches on a thread of its own, so that the broker's loop never waits for the disk. What comes
// in during one write shares the next. A write that fails is tried again, and nothing is skipped.
class StoreWriter {
 public:
  struct Progress {
    std::uint64_t ticket = 0;
    Problem failure;
    bool has_written_membership = false;  // Since the last call.
  };

  // Rings `news` whenever progress() has changed.
  StoreWriter(LedgerStore& store, const Doorbell& news);

  void submit(StoreBatch batch);
  void submit(MembershipRecord membership);
  Progress progress();

 private:
  void run(const std::stop_token& stop);

  LedgerStore& store_;
  const Doorbell& news_;
  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::vector<StoreBatch> waiting_;
  std::optional<MembershipRecord> waiting_membership_;
  Progress progress_;
  std::jthread thread_;  // Last, so that it writes what is left and stops before the rest is destroyed.
};

}  // namespace baton::broker
