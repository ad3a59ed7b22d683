#include "client/src/worker.h"

#include "common/posix.h"

namespace baton::detail {
namespace {

thread_local bool is_worker = false;

}  // namespace

void Worker::post(std::vector<Job>& jobs) {
  if (jobs.empty()) return;
  {
    const std::scoped_lock lock(queue_->mutex);
    std::move(jobs.begin(), jobs.end(), std::back_inserter(queue_->jobs));
  }
  jobs.clear();
  queue_->changed.notify_one();
  if (thread_.joinable()) return;
  const SignalsBlocked blocked;
  thread_ = std::thread([queue = queue_] { run(*queue); });
}

void Worker::finish() {
  {
    const std::scoped_lock lock(queue_->mutex);
    queue_->finishing = true;
  }
  queue_->changed.notify_one();
  if (!thread_.joinable()) return;
  thread_.get_id() == std::this_thread::get_id() ? thread_.detach() : thread_.join();
}

bool Worker::is_current_thread_one() { return is_worker; }

void Worker::run(Queue& queue) {
  is_worker = true;
  for (std::vector<Job> jobs;; jobs.clear()) {
    {
      std::unique_lock lock(queue.mutex);
      queue.changed.wait(lock, [&] { return !queue.jobs.empty() || queue.finishing; });
      if (queue.jobs.empty()) return;
      jobs.swap(queue.jobs);
    }
    for (Job& job : jobs) std::exchange(job, nullptr)();
  }
}

}  // namespace baton::detail
