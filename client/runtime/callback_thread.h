#pragma once

#include <condition_variable>
#include <deque>

#include "client/runtime/job.h"
#include "client/runtime/reactor.h"

namespace baton::detail {

// The thread that runs the completions of submitted jobs. While it waits for them, it reads the sockets like
// any blocked caller. Call all but finish() with the mutex.
class CallbackThread {
 public:
  explicit CallbackThread(Reactor& reactor) : reactor_(reactor) {}

  // Counts a job that will be posted later, and starts the thread, which keeps `engine` alive. Throws
  // std::system_error if there is no thread to be had.
  void expect(const std::shared_ptr<Engine>& engine);
  void post(Job& job);

  // Returns the jobs that are posted during `work`, for the caller to complete without the mutex.
  std::vector<Job*> intercept(const std::function<void()>& work);

  // With this many jobs in flight, a reader stays awake for their answers.
  [[nodiscard]] bool is_busy() const { return expected_ >= 64; }
  [[nodiscard]] bool is_this_thread() const { return std::this_thread::get_id() == thread_id_; }

  // Runs what has been posted, and ends the thread. A completion may call it too.
  void finish();

 private:
  void wake();
  void run();
  void run_some(std::vector<Job*>& jobs, Guard& lock);

  Reactor& reactor_;
  std::size_t expected_ = 0;
  std::deque<Job*> posted_;
  std::vector<Job*>* intercepted_ = nullptr;
  Caller caller_;
  std::condition_variable_any woken_;  // For when it has no job to wait for.
  bool finishing_ = false;
  std::thread thread_;
  std::thread::id thread_id_;
};

}  // namespace baton::detail
