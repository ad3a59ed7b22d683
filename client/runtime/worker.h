#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace baton::detail {

// Runs users' callbacks in order, on a thread of its own.
class Worker {
 public:
  using Job = std::function<void()>;

  // Starts the thread, unless it runs. Throws std::system_error.
  void start();

  // Starts the thread ahead of need if it can, since there may be none to be had later.
  void prepare();

  // With still no thread to be had it ends the process, which must not go on unaware of a loss.
  void post(Job job) noexcept;

  // Runs what is left. A job may call it too, and then does not wait for itself.
  void finish();

 private:
  struct Queue {
    std::mutex mutex;
    std::condition_variable changed;
    std::vector<Job> jobs;
    bool finishing = false;
  };

  static void run(Queue& queue);

  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
  std::thread thread_;
};

}  // namespace baton::detail
