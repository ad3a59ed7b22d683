#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "broker/arbiter/arbiter.h"
#include "common/system/posix.h"

namespace baton::broker {

// Makes an arbiter's blocking calls, one at a time, off the broker's loop. Each request names its arbiter.
class ArbiterThread {
 public:
  // `settings` has the files and the user for etcd. Rings `news` when take_reply() has one.
  ArbiterThread(ArbiterSettings settings, CurrentCredentials credentials, const Doorbell& news);

  // A call that is under way to another arbiter is cut short.
  void submit(ArbiterRequest request);
  std::optional<ArbiterReply> take_reply();

 private:
  void run(const std::stop_token& stop);
  ArbiterReply ask(const ArbiterRequest& request);
  std::shared_ptr<Arbiter> client_for(const std::string& name);
  void interrupt();

  ArbiterSettings settings_;
  CurrentCredentials credentials_;
  const Doorbell& news_;
  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::shared_ptr<Arbiter> client_;
  std::string client_name_;  // Empty once the client has been interrupted.
  std::optional<ArbiterRequest> request_;
  std::optional<ArbiterReply> reply_;
  bool is_stopping_ = false;
  std::jthread thread_;
};

}  // namespace baton::broker
