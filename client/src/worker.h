#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace baton::detail {

// Runs users' callbacks in order, on a thread that starts with the first of them.
class Worker {
 public:
  using Job = std::function<void()>;

  void post(Job job);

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
