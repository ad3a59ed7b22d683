#include "broker/store/store_writer.h"

namespace baton::broker {
namespace {

constexpr Duration write_retry_interval = std::chrono::milliseconds(200);

}  // namespace

StoreWriter::StoreWriter(LedgerStore& store, const Doorbell& news)
    : store_(store), news_(news), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void StoreWriter::submit(StoreBatch batch) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(batch));
  submitted_.notify_one();
}

void StoreWriter::submit(MembershipRecord membership) {
  const std::scoped_lock lock(mutex_);
  waiting_membership_ = std::move(membership);
  submitted_.notify_one();
}

StoreWriter::Progress StoreWriter::progress() {
  const std::scoped_lock lock(mutex_);
  return {progress_.ticket, progress_.failure, std::exchange(progress_.has_written_membership, false)};
}

void StoreWriter::run(const std::stop_token& stop) {
  std::vector<StoreBatch> batches;
  std::optional<MembershipRecord> membership;
  const auto has_work = [&] {
    return !waiting_.empty() || !batches.empty() || waiting_membership_ || membership;
  };
  std::unique_lock lock(mutex_);
  while (submitted_.wait(lock, stop, has_work)) {
    if (waiting_membership_) membership = std::exchange(waiting_membership_, std::nullopt);
    std::move(waiting_.begin(), waiting_.end(), std::back_inserter(batches));
    waiting_.clear();
    Progress progress{progress_.ticket};
    lock.unlock();
    try {
      store_.write(batches, membership);
      if (!batches.empty()) progress.ticket = batches.back().ticket;
      progress.has_written_membership = std::exchange(membership, std::nullopt).has_value();
      batches.clear();
    } catch (const StoreError& error) {
      progress.failure = error.what();
    }
    lock.lock();
    progress.has_written_membership |= progress_.has_written_membership;
    progress_ = std::move(progress);
    news_.ring();
    if (!progress_.failure) continue;
    submitted_.wait_for(lock, stop, write_retry_interval, [] { return false; });
    if (stop.stop_requested()) return;
  }
}

}  // namespace baton::broker
