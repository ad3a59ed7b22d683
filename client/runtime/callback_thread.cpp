#include "client/runtime/callback_thread.h"

namespace baton::detail {

// What a run of callbacks asks for goes out as one frame. Short runs keep the broker busy meanwhile.
constexpr std::size_t callbacks_per_run = 128;

// If a run takes longer, the timer thread does its reading and sending.
constexpr Duration run_allowance = std::chrono::milliseconds(1);

void CallbackThread::expect(const std::shared_ptr<Engine>& engine) {
  if (thread_id_ == std::thread::id()) {
    const SignalsBlocked blocked;
    thread_ = std::thread([this, engine] { run(); });
    thread_id_ = thread_.get_id();
  }
  ++expected_;
}

void CallbackThread::post(Job& job) {
  --expected_;
  if (intercepted_ != nullptr) return intercepted_->push_back(&job);
  posted_.push_back(&job);
  if (!caller_.done) wake();
}

std::vector<Job*> CallbackThread::intercept(const std::function<void()>& work) {
  std::vector<Job*> jobs;
  intercepted_ = &jobs;
  work();
  intercepted_ = nullptr;
  return jobs;
}

void CallbackThread::wake() {
  reactor_.finish(caller_);
  woken_.notify_one();
}

void CallbackThread::finish() {
  Guard lock = reactor_.lock();
  finishing_ = true;
  wake();
  lock.unlock();
  if (thread_.joinable()) is_this_thread() ? thread_.detach() : thread_.join();
}

void CallbackThread::run() {
  std::vector<Job*> jobs;
  Guard lock = reactor_.lock();
  while (!finishing_ || !posted_.empty()) {
    if (!posted_.empty()) {
      run_some(jobs, lock);
      continue;
    }
    caller_.done = false;
    reactor_.leave_to_callbacks_until(never);
    if (expected_ != 0 && !reactor_.loan().is_out()) {
      reactor_.await(caller_, lock, is_busy());
      if (!lock) lock.lock();
    } else {
      reactor_.pass_on_reading();
      woken_.wait(lock, [this] { return caller_.done; });
    }
  }
}

void CallbackThread::run_some(std::vector<Job*>& jobs, Guard& lock) {
  for (; !posted_.empty() && jobs.size() < callbacks_per_run; posted_.pop_front())
    jobs.push_back(posted_.front());
  reactor_.leave_to_callbacks_until(BootClock::now() + run_allowance);
  reactor_.pass_on_reading();
  lock.unlock();
  for (Job* job : jobs) job->complete();
  jobs.clear();
  lock.lock();
  reactor_.core().advance(BootClock::now());
  reactor_.exchange();
}

}  // namespace baton::detail
