#include "tests/support/calls.h"

#include <atomic>
#include <future>
#include <optional>
#include <utility>
#include <vector>

#include "tests/support/harness/eventually.h"

namespace baton::test {

Error error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  return {no_error, "no error"};
}

void in_parallel(int count, const std::function<void(int)>& work) {
  std::vector<std::future<void>> threads;
  threads.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) threads.push_back(std::async(std::launch::async, work, index));
  for (std::future<void>& thread : threads) thread.get();
}

struct Pending::State {
  std::optional<AcquireResult> result;
  std::atomic<bool> done = false;
};

Pending::Pending(Client& client, const std::string& name, const AcquireOptions& options)
    : state_(std::make_shared<State>()) {
  client.acquire_async(name, options, [state = state_](AcquireResult result) {
    state->result.emplace(std::move(result));
    state->done = true;
  });
}

bool Pending::done() const { return state_->done; }

Lock Pending::take() {
  await("an async acquire", [&] { return done(); });
  return state_->result->take();
}

ErrorCode Pending::code() {
  return code_of([&] { (void)take(); });
}

}  // namespace baton::test
