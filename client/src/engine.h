#pragma once

#include <baton/lock.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "client/core/group_core.h"
#include "client/src/keeper_alarm.h"
#include "client/src/links.h"
#include "client/src/logger.h"
#include "client/src/wakeups.h"
#include "client/src/worker.h"

namespace baton::detail {

// How many forks lie between the first process and this one.
unsigned fork_generation();

// The shell around client::Core: one mutex over the core and the sockets, and the threads.
//
// A blocked caller reads the sockets itself, because each thread between it and its grant would add a
// wake-up to every cycle. Further callers sleep until that reader has their answer or leaves. The thread
// that runs async callbacks is one such caller. The keeper thread runs the timers, and reads when no caller
// does. engine.cpp has the blocking calls and the keeper, and engine_async.cpp the async calls.
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  using Start = std::function<client::Id(client::Core&)>;

  Engine(const std::vector<Address>& brokers, Connector connector, std::unique_ptr<client::Core> core,
         Logger::Callback log);

  // In a forked child the threads are gone and the mutex may be locked for ever: touch nothing else.
  [[nodiscard]] bool is_inherited() const { return generation_ != fork_generation(); }

  // Makes a call and waits for its outcome. Throws its error.
  client::Outcome call(const Start& start, const std::stop_token& cancel = {});

  // For what has no outcome.
  void tell(const std::function<void(client::Core&)>& change);

  // An empty Lock if it was only to re-enter, and could not.
  Lock acquire(client::Wish&& wish, const std::stop_token& cancel);
  std::vector<Lock> acquire_all(client::Wish&& wish, const std::stop_token& cancel);

  // Sets `entry` to the new one before it sleeps, so that the Lock is never left with a stale id.
  client::Outcome sleep(std::atomic<client::Id>& entry, const std::string& condition,
                        const WaitOptions& options);

  // Takes `done`, unless it throws.
  void acquire_async(client::Wish&& wish, const std::stop_token& cancel,
                     std::function<void(AcquireResult)>& done);
  void fail_async(const Error& error, std::function<void(AcquireResult)> done);

  void release(client::Id entry);
  void release_unconfirmed(client::Id entry);
  Duration remaining(client::Id entry);
  std::stop_token lost(client::Id entry);

  // Only if it was given a log.
  void warn(std::string line);

  // Ends the session and the threads. Locks may still call in afterwards.
  void close();

 private:
  using Guard = std::unique_lock<WakingMutex>;
  struct Caller {
    bool done = false;
    bool asleep = false;    // And so among the sleepers.
    std::size_t place = 0;  // Among them.
    client::Outcome outcome;
    Wakeup wakeup;
  };
  using Cancellation = std::optional<std::stop_callback<std::function<void()>>>;
  struct AsyncCall {
    std::string name;
    std::function<void(AcquireResult)> done;
    std::shared_ptr<Cancellation> cancellation;  // Made and destroyed without the mutex, which it takes.
    wire::Token token = 0;
    std::optional<Error> error;
  };

  using AsyncCalls = std::unordered_map<client::Id, AsyncCall>;

  Guard enter();
  // May return without the mutex.
  void await(Caller& caller, Guard& lock);
  void sleep_until_woken(Caller& caller, Guard& lock);
  std::uint64_t wait_for_links(bool spin_first);
  void remove_sleeper(Caller& caller);
  void pass_on_reading();
  void wake(Caller& caller);
  void keep();
  void exchange(std::uint64_t readable = 0);
  void exchange_together();
  void exchange_soon();
  void deliver();
  void deliver(client::Outcome& outcome);

  void start_callback_thread();
  void wake_callback_thread();
  void run_callbacks();
  void run_some_callbacks(std::vector<AsyncCalls::node_type>& run, Guard& lock);

  const unsigned generation_ = fork_generation();
  WakingMutex mutex_;
  const std::unique_ptr<client::Core> owned_core_;
  client::Core& core_ = *owned_core_;
  std::shared_ptr<Doorbell> keeper_bell_ = std::make_shared<Doorbell>();
  Links links_;
  KeeperAlarm alarm_;
  Spinner spinner_;

  std::unordered_map<client::Id, Caller*> callers_;
  std::vector<Caller*> sleepers_;
  Caller* reader_ = nullptr;  // Set only while it waits without the mutex.
  std::unordered_map<client::Id, std::stop_source> loss_signals_;
  std::atomic<std::size_t> waking_ = 0;  // Sleepers that have their outcome, and have yet to run.
  bool exchange_deferred_ = false;
  bool exchange_requested_ = false;
  bool closing_ = false;
  bool stopped_ = false;
  std::condition_variable_any closed_;

  AsyncCalls async_calls_;
  std::deque<AsyncCalls::node_type> finished_calls_;
  SpareNodes<AsyncCalls> spare_calls_;
  Caller callback_caller_;
  std::condition_variable_any callbacks_due_;  // For when it has no call to wait for.
  Time callbacks_overdue_at_ = never;  // Until then, a run of callbacks is trusted to read and send soon.
  std::thread callback_thread_;
  std::thread::id callback_thread_id_;

  Logger logger_;
  Worker loss_reporter_;  // Its own, so that a slow callback cannot delay the news of a loss.
  std::thread keeper_;
};

}  // namespace baton::detail
