#pragma once

#include <functional>
#include <thread>

#include "client/core/reentry.h"
#include "client/runtime/blocked_callers.h"
#include "client/runtime/link_loan.h"
#include "client/runtime/timer_alarm.h"

namespace baton::detail {

// Drives the core: one mutex over it and the sockets, and the choice of which thread reads and sends. A
// blocked caller or a borrower does so if there is one. Otherwise the timer thread does, which also runs the
// heartbeats.
// Call all but the constructor, enter(), lock() and stop() with the mutex.
class Reactor {
 public:
  // Hands out the core's outcomes, losses and log. Returns whether that made further calls to the core.
  using Deliver = std::function<bool()>;

  Reactor(const std::vector<Address>& brokers, ConnectionOptions connection_options,
          std::unique_ptr<client::Core> source, Deliver deliver);

  // Starts the timer thread.
  void start();
  void stop();

  // Takes the mutex, and tells the core the time.
  Guard enter();
  Guard lock() { return Guard(mutex_); }
  client::Reentry& core() { return core_; }

  // Returns once finish() has been called for the caller, and may then have let go of the mutex.
  void await(Caller& caller, Guard& lock, bool spin_first);
  void finish(Caller& caller) { callers_.finish(caller); }

  // A thread that has read the sockets must call this before it goes on to other work.
  void pass_on_reading();

  // The callback thread will read and send by then, so nobody else need. `never` takes that back.
  void leave_to_callbacks_until(Time deadline);

  // The borrower will call exchange() when its epoll is ready. If it does not, the timer thread steps in.
  void lend_links(const Borrower& to, Time now);
  void take_links_back();
  [[nodiscard]] const LinkLoan& loan() const { return loan_; }
  [[nodiscard]] std::uint64_t readable_links() const { return links_.wait(0); }

  // Reads, sends, and hands out what came of it.
  void exchange(std::uint64_t readable = 0);

  // While callers are waking up, the last of them sends for all, so that many threads share one frame.
  void exchange_together();

  // Leaves it to the timer thread, or the end of a run of callbacks, so that what comes first shares a frame.
  void exchange_soon();
  [[nodiscard]] bool will_exchange_soon() const { return exchange_requested_; }

 private:
  void run_timers();

  WakingMutex mutex_;
  client::Reentry core_;
  Deliver deliver_;
  std::shared_ptr<Doorbell> bell_ = std::make_shared<Doorbell>();
  Links links_;
  TimerAlarm alarm_{bell_, links_.fd()};
  BlockedCallers callers_{mutex_, links_};
  LinkLoan loan_{links_.fd()};
  Time callbacks_due_at_ = never;
  bool exchange_deferred_ = false;
  bool exchange_requested_ = false;
  bool stopped_ = false;
  std::thread timer_thread_;
};

}  // namespace baton::detail
