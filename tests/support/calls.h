// Ways to make a call of the library and look at how it ended.
#pragma once

#include <baton/baton.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace baton::test {

// What `call` threw. Its code is `no_error` if it returned.
Error error_of(const std::function<void()>& call);
inline ErrorCode code_of(const std::function<void()>& call) { return error_of(call).code(); }
inline constexpr ErrorCode no_error{};

// Runs `work(0)` to `work(count - 1)` on a thread each, and rethrows the first failure.
void in_parallel(int count, const std::function<void(int)>& work);

// An async acquire, whose result the test picks up later.
class Pending {
 public:
  Pending(Client& client, const std::string& name, const AcquireOptions& options = {});

  [[nodiscard]] bool done() const;

  // Wait for the result. take() throws its error.
  Lock take();
  ErrorCode code();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Tests use it for "no sooner than", which no load can break, and for "well before some other timeout".
class Stopwatch {
 public:
  [[nodiscard]] std::chrono::nanoseconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace baton::test
