#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "broker/http/lock_scan.h"
#include "broker/http/recent_seconds.h"
#include "broker/replica/replica.h"
#include "common/system/posix.h"

namespace baton::broker::http {

// All that passes between the broker's loop and the HTTP thread. The thread asks, and asks again when
// answers() rings. The loop does a bounded piece of the work each turn, and none if nobody has asked.
class ViewExchange {
 public:
  // `wake_loop` is rung for each new question.
  ViewExchange(const Doorbell& wake_loop, Time now) : wake_loop_(wake_loop), seconds_(now) {}

  // For the loop. begin_turn() comes before a turn's events, and answer() after them, at least when the
  // loop was woken or deadline() has come.
  void begin_turn(const Replica& replica, Time now) {
    if (seconds_.is_due(now)) close_seconds(replica, now);
  }
  void answer(const Replica& replica, Time now);
  [[nodiscard]] Time deadline() const { return scan_ ? next_piece_at_ : never; }

  // For the HTTP thread. Each gives null until there is an answer that is fresh for a request of that time.
  std::shared_ptr<const Vitals> vitals(Time asked_at);
  std::shared_ptr<const LockList> locks(const LockQuery& query, Time asked_at);
  [[nodiscard]] const Doorbell& answers() const { return answers_; }

  // Before locks() is given a query. False if too many others are waiting for their scans.
  bool has_room_for(const LockQuery& query);

 private:
  template <class View>
  struct Answer {
    std::shared_ptr<const View> view;
    Time at;
  };

  void close_seconds(const Replica& replica, Time now);
  Vitals read_vitals(const Replica& replica);
  void seek_longest_wait(const Primary* primary, GroupTime now);
  void scan_piece(const Replica& replica, Time now);

  const Doorbell& wake_loop_;
  Doorbell answers_;
  std::atomic<bool> is_asked_ = false;

  std::mutex mutex_;
  bool wants_vitals_ = false;
  Answer<Vitals> vitals_;
  std::deque<LockQuery> wanted_queries_;  // The first is being answered.
  std::map<LockQuery, Answer<LockList>> lists_;

  // The loop's own.
  RecentSeconds seconds_;
  std::optional<LockScan> scan_;
  Time next_piece_at_;
  std::size_t queues_unread_ = 0;
  GroupTime first_arrival_ = group_never;
  Duration longest_wait_{};
};

}  // namespace baton::broker::http
