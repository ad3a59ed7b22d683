#pragma once

#include <baton/options.h>

#include <atomic>

#include "client/runtime/worker.h"

namespace baton::detail {

// Hands lines to ClientOptions::log on a thread of its own, so that a slow callback delays nothing else.
class Logger {
 public:
  using Callback = decltype(ClientOptions::log);

  // With a callback it starts its thread, and throws std::system_error if it cannot.
  explicit Logger(Callback callback);
  Logger(const Logger&) = delete;
  Logger& operator=(const Logger&) = delete;
  ~Logger() { finish(); }

  // Only with a callback, and from one thread at a time.
  void write(LogLevel level, std::string line);

  // Writes what is left.
  void finish() { worker_.finish(); }

 private:
  struct Backlog {
    Callback callback;
    std::atomic<std::size_t> waiting = 0;
    std::atomic<std::size_t> dropped = 0;
  };

  // Shared with the thread, since the callback may destroy its Client.
  std::shared_ptr<Backlog> backlog_ = std::make_shared<Backlog>();
  Worker worker_;
};

}  // namespace baton::detail
