#pragma once

#include <thread>

#include "client/cli/pipe.h"
#include "client/cli/signals.h"

namespace baton::cli {

// The ending signals, less those that baton was started ignoring, as under nohup.
std::vector<int> heeded_signals();

// Stops a token when a heeded signal is pending, while the main thread sleeps in the library.
class SignalWatch {
 public:
  // Given the descriptor of an output, it also stops the token when nobody reads that any more.
  explicit SignalWatch(int output = -1) : thread_([this, output] { watch(output); }) {}
  ~SignalWatch() { done_.writer = {}; }

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

  void throw_if_signalled() const;

 private:
  void watch(int output);

  SignalReader signals_{heeded_signals()};
  Pipe done_ = Pipe::open();
  std::stop_source source_;
  std::jthread thread_;
};

}  // namespace baton::cli
