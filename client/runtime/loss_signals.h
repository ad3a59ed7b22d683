#pragma once

#include <stop_token>
#include <unordered_map>

#include "client/core/context.h"
#include "client/runtime/worker.h"

namespace baton::detail {

// The stop tokens behind Lock::lost(). They have a thread of their own, so that a slow completion cannot
// delay the news of a loss. Call all but finish() with the mutex.
class LossSignals {
 public:
  std::stop_token token_for(client::Id entry) {
    worker_.prepare();
    return signals_[entry].get_token();
  }

  void raise(client::Id entry) {
    if (auto signal = signals_.extract(entry))
      worker_.post([source = signal.mapped()]() mutable { source.request_stop(); });
  }

  void move(client::Id from, client::Id to) {
    if (auto signal = signals_.extract(from)) signals_[to] = signal.mapped();
  }

  void forget(client::Id entry) { signals_.erase(entry); }
  [[nodiscard]] bool empty() const { return signals_.empty(); }
  void finish() { worker_.finish(); }

 private:
  std::unordered_map<client::Id, std::stop_source> signals_;
  Worker worker_;
};

}  // namespace baton::detail
