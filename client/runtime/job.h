#pragma once

#include <coroutine>
#include <exception>
#include <functional>
#include <memory>
#include <stop_token>

#include "client/core/context.h"

namespace baton::detail {

class Engine;
struct Caller;

// An Operation as the engine sees it, whatever its result. This is the state that its coroutine shares.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  // Calls the completion, and destroys the job. Never call it with the engine's mutex.
  virtual void complete() = 0;

  std::coroutine_handle<> coroutine;
  std::shared_ptr<Engine> engine;
  std::exception_ptr failure;
  Caller* caller = nullptr;  // Set if a thread is blocked on it.

  client::Id awaited = 0;              // The call to the core that it waits for.
  client::Outcome* outcome = nullptr;  // That call's, while the coroutine is being resumed.

  std::stop_token cancel;
  bool is_cancelled = false;

  // It is made and destroyed without the engine's mutex, which its callback takes.
  std::optional<std::stop_callback<std::function<void()>>> on_cancel;
};

}  // namespace baton::detail
