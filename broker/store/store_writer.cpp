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

StoreWriter::Progress StoreWriter::progress() {
  const std::scoped_lock lock(mutex_);
  return progress_;
}

void StoreWriter::run(const std::stop_token& stop) {
  std::vector<StoreBatch> batches;
  std::unique_lock lock(mutex_);
  while (submitted_.wait(lock, stop, [&] { return !waiting_.empty() || !batches.empty(); })) {
    std::move(waiting_.begin(), waiting_.end(), std::back_inserter(batches));
    waiting_.clear();
    Progress progress{progress_.ticket};
    lock.unlock();
    try {
      store_.write(batches);
      progress.ticket = batches.back().ticket;
      batches.clear();
    } catch (const StoreError& error) {
      progress.failure = error.what();
    }
    lock.lock();
    progress_ = std::move(progress);
    news_.ring();
    if (batches.empty()) continue;
    submitted_.wait_for(lock, stop, write_retry_interval, [] { return false; });
    if (stop.stop_requested()) return;
  }
}

}  // namespace baton::broker
