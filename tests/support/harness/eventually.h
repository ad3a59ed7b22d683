#pragma once

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string>
#include <thread>

namespace baton::test {

// How long to wait for what should happen at once. Only a failing test waits this long.
inline constexpr std::chrono::milliseconds patience = std::chrono::seconds(20);

// True as soon as `condition` is, and false if it still is not after `limit`.
template <class Condition>
[[nodiscard]] bool eventually(Condition condition, std::chrono::milliseconds limit = patience) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  for (std::chrono::microseconds pause(500);; pause = std::min(pause * 2, decltype(pause)(10'000))) {
    const bool last_try = std::chrono::steady_clock::now() >= deadline;
    if (condition()) return true;
    if (last_try) return false;
    std::this_thread::sleep_for(pause);
  }
}

// True if `condition` is, each time that it is looked at during `span`.
template <class Condition>
[[nodiscard]] bool throughout(std::chrono::milliseconds span, Condition condition) {
  return !eventually([&] { return !condition(); }, span);
}

// eventually(), for a step that is not itself under test: throws if it does not happen.
template <class Condition>
void await(const std::string& what, Condition condition) {
  if (!eventually(condition)) throw std::runtime_error("gave up waiting for " + what);
}

}  // namespace baton::test
