#pragma once

#include "client/core/group_core.h"
#include "client/runtime/callback_thread.h"
#include "client/runtime/logger.h"
#include "client/runtime/loss_signals.h"

namespace baton::detail {

// How many forks lie between the first process and this one.
unsigned fork_generation();

// The shell around the client's core. Every call that waits for a broker is a Job, and the engine resumes
// each job when the outcome that it waits for comes. So a job takes no thread unless its caller blocks.
class Engine {
 public:
  Engine(const std::vector<Address>& brokers, ConnectionOptions connection_options,
         std::unique_ptr<client::Core> source, Logger::Callback log);

  // In a forked child the threads are gone and the mutex may be locked for ever, so touch nothing else.
  [[nodiscard]] bool is_inherited() const { return generation_ != fork_generation(); }

  // Both start the job. The first returns when it is over. The second returns at once, and the job is
  // completed on the callback thread, or if the client is being destroyed, on this one.
  void run(Job& job);
  void submit(Job& job);

  // For a thread that waits in a loop of its own. It submits with its epoll, and calls serve() whenever that
  // is ready. Jobs that end during either call are completed on this thread, whoever submitted them.
  //
  // With `may_batch`, a job that has company is not sent, and this returns false. The caller must then call
  // serve() soon, so that what it submits meanwhile shares a frame.
  bool submit(Job& job, const Borrower& borrower, bool may_batch);
  bool serve(const Borrower& borrower, bool has_jobs);  // Returns whether the links are still lent to it.
  void stop_serving(const Borrower& borrower);

  // For jobs, which run with the mutex.
  client::Reentry& core() { return reactor_.core(); }
  LossSignals& loss_signals() { return loss_signals_; }
  void release_in_job(client::Id entry);
  [[nodiscard]] bool is_closing() const { return closing_; }

  // None of these waits for a broker.
  void tell(const std::function<void(client::Core&)>& change);
  void release_unconfirmed(client::Id entry);
  Duration remaining(client::Id entry);
  void look_at(client::Id entry, const std::function<void(const client::Claim&)>& read);  // If it has a hold.
  Duration grace(client::Id entry);
  std::stop_token lost(client::Id entry);
  void warn(std::string line);  // Only if it was given a log.

  // Ends the session and the threads. Locks may still call in afterwards.
  void close();

 private:
  void listen_for_cancel(Job& job);
  void start(Job& job);
  bool resume(Job& job);
  void complete_here(Guard& lock, const std::function<void()>& work);
  bool deliver();

  const unsigned generation_ = fork_generation();
  Reactor reactor_;
  CallbackThread callbacks_{reactor_};
  LossSignals loss_signals_;
  Logger logger_;
  std::unordered_map<client::Id, Job*> waiting_;  // By the call that each waits for.
  SpareNodes<decltype(waiting_)> spare_nodes_;
  std::vector<client::Outcome> outcomes_;  // Those that are being delivered.
  bool has_released_ = false;
  bool closing_ = false;
  std::condition_variable_any closing_progress_;
};

}  // namespace baton::detail
