#pragma once

#include <map>
#include <mutex>

#include "broker/history/history_thread.h"
#include "broker/http/queries.h"
#include "common/system/posix.h"

namespace baton::broker::http {

// Carries the page's questions to the history's thread, and its answers back. The broker's loop has no part.
class HistoryExchange {
 public:
  // `answers` is rung for each answer.
  HistoryExchange(HistoryThread& history, const Doorbell& answers) : history_(history), answers_(answers) {}

  // Gives null until there is an answer that is fresh for a request of that time.
  std::shared_ptr<const HistoryThread::Answer> page(const HistoryQuery& query, Time asked_at);

 private:
  struct Slot {
    std::shared_ptr<const HistoryThread::Answer> answer;
    Time at = never;  // Until it is answered.
  };

  bool ask(const HistoryQuery& query);

  HistoryThread& history_;
  const Doorbell& answers_;
  std::mutex mutex_;
  std::map<HistoryQuery, Slot> slots_;
  std::size_t unanswered_ = 0;
};

}  // namespace baton::broker::http
