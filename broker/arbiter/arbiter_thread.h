#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "broker/arbiter/arbiter.h"
#include "common/system/posix.h"

namespace baton::broker {

// Makes the arbiter's blocking calls, one at a time, off the broker's loop.
class ArbiterThread {
 public:
  // Rings `news` when take_reply() has one.
  ArbiterThread(std::unique_ptr<Arbiter> arbiter, const Doorbell& news);

  void submit(ArbiterRequest request);
  std::optional<ArbiterReply> take_reply();

 private:
  void run(const std::stop_token& stop);

  std::unique_ptr<Arbiter> arbiter_;
  const Doorbell& news_;
  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::optional<ArbiterRequest> request_;
  std::optional<ArbiterReply> reply_;
  std::jthread thread_;
};

}  // namespace baton::broker
