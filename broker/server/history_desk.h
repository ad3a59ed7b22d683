#pragma once

#include <set>

#include "broker/config/settings.h"
#include "broker/history/history_thread.h"
#include "broker/replica/replica.h"
#include "common/system/posix.h"

namespace baton::broker {

// Carries entries and clients' questions from the broker's loop to the history's thread, and answers back.
class HistoryDesk {
 public:
  HistoryDesk(const Settings& settings, Replica& replica, const Doorbell& wake_loop);
  HistoryDesk(const HistoryDesk&) = delete;
  HistoryDesk& operator=(const HistoryDesk&) = delete;
  ~HistoryDesk() { close(); }

  // Call this after each turn of the core.
  void hand_over(Time now) {
    if (deadline() <= now || !replica_.output().history_questions.empty()) submit_and_ask(now);
  }
  [[nodiscard]] Time deadline() const { return replica_.chronicle().has_news() ? next_batch_at_ : never; }

  // Call this when the doorbell has rung. It puts the answers into the core's output.
  void collect();

  // Writes what is left, and answers nobody after that.
  void close();

  HistoryThread& thread() { return thread_; }

 private:
  void submit_and_ask(Time now);
  void ask(HistoryQuestion question);

  Replica& replica_;
  const Doorbell& wake_loop_;
  Time next_batch_at_;
  std::set<Route> asking_;  // A client repeats its question, and gets one turn at a time.
  std::mutex mutex_;
  std::vector<std::pair<Route, wire::BrokerFrame>> answers_;
  HistoryThread thread_;
};

}  // namespace baton::broker
