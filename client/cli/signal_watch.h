#pragma once

#include <thread>

#include "client/cli/pipe.h"
#include "client/cli/signals.h"

namespace baton::cli {

// Returns ending_signals() without those that baton was started ignoring, as it is under nohup.
std::vector<int> unignored_ending_signals();

// Turns a signal into a stop request, which can cancel a call that blocks in the library.
class SignalWatch {
 public:
  // If `output` is a descriptor, a stop is also requested when its reader goes away.
  explicit SignalWatch(int output = -1) : thread_([this, output] { watch(output); }) {}
  ~SignalWatch() { done_.writer = {}; }

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

  void throw_if_signalled() const;

 private:
  void watch(int output);

  SignalReader signals_{unignored_ending_signals()};
  Pipe done_ = Pipe::open();
  std::stop_source source_;
  std::jthread thread_;
};

}  // namespace baton::cli
