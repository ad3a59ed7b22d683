// Calls that go on while Python waits on a descriptor. The library's threads never touch Python or its GIL,
// and the binding never lets go of the GIL. So no thread can be caught in C++ by the interpreter's exit.
#pragma once

#include <baton/lock.h>

#include <functional>

#include "client/python/native/mailbox.h"
#include "client/runtime/operation.h"

namespace pybind11 {
class object;
}

namespace baton::python {

// Runs later, with the GIL, to convert a result or throw an error. It owns no Python object. Empty is None.
using Result = std::function<pybind11::object()>;

// One call. A result that Python never takes is destroyed, and a lock in it is thereby released.
class Job {
 public:
  using Work = std::function<Result()>;

  Job(std::shared_ptr<Mailbox> mailbox, std::uint64_t number);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { abandon(); }

  // Start it in one of these three ways. The second takes a thread until `work` returns, and is only for
  // closing a client and starting a test broker.
  template <class Value>
  void submit(detail::Operation<Value> operation, detail::Completion<Value> done) {
    std::move(operation).submit_by(
        std::move(done), [this](const auto& engine, detail::Job& job) { mailbox_->submit(engine, job); });
  }
  void run(Work work);
  void finish_on(const std::stop_token& signal);

  // What a completion calls.
  [[nodiscard]] std::function<void(Result)> finisher() const;
  [[nodiscard]] Mailbox& mailbox() const;

  [[nodiscard]] std::stop_token cancellation() const { return cancel_.get_token(); }
  void cancel();

  // Cancels it, and gives up its result.
  void abandon();

  [[nodiscard]] bool done() const;
  Result take();

 private:
  struct State;
  using Trigger = std::stop_callback<std::function<void()>>;

  const unsigned generation_ = detail::fork_generation();
  std::shared_ptr<Mailbox> mailbox_;
  std::shared_ptr<State> state_;
  std::stop_source cancel_;
  std::unique_ptr<Trigger> trigger_;
};

}  // namespace baton::python
