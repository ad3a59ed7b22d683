#include "client/runtime/worker.h"

#include <system_error>

#include "common/system/posix.h"

namespace baton::detail {

void Worker::prepare() {
  try {
    start();
  } catch (const std::system_error&) {
    return;  // post() tries again.
  }
}

void Worker::post(Job job) noexcept {
  {
    const std::scoped_lock lock(queue_->mutex);
    queue_->jobs.push_back(std::move(job));
  }
  queue_->changed.notify_one();
  start();
}

void Worker::start() {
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

void Worker::run(Queue& queue) {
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
