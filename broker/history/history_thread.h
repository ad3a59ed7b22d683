#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "broker/history/history_store.h"

namespace baton::broker {

// Writes and reads the history on a thread of its own, so that no lock waits for it. Any thread may call it.
class HistoryThread {
 public:
  using Answer = std::variant<wire::HistoryPage, Refusal>;

  HistoryThread(const std::filesystem::path& folder, HistorySettings settings, HistoryStore::Warn warn);

  // Returns false while an earlier batch is still waiting for the disk.
  [[nodiscard]] bool is_ready();

  // The entries' times are group times, and it is `now` by that clock.
  void submit(Chronicle::Batch batch, GroupTime now);

  // Calls `answered` on the history's thread, after all that was submitted has been written. Returns false,
  // and never calls it, if too many are waiting.
  bool ask(wire::ListHistory query, Access access, std::function<void(Answer)> answered);

  // Writes what is left. No question is answered once this has returned.
  void stop() { thread_ = {}; }

 private:
  struct Question {
    wire::ListHistory query;
    Access access;
    std::function<void(Answer)> answered;
  };

  void run(const std::stop_token& stop, const std::filesystem::path& folder, const HistoryStore::Warn& warn);
  Answer answer(HistoryStore& store, const Question& question) const;

  HistorySettings settings_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::deque<std::pair<Chronicle::Batch, Duration>> batches_;  // Each with the wall clock's lead.
  std::deque<Question> questions_;
  std::jthread thread_;
};

}  // namespace baton::broker
