#pragma once

#include <baton/lock.h>

#include <variant>

#include "client/runtime/engine.h"

namespace baton::detail {

// The value of an operation that has none.
struct Nothing {};

// How an operation ended.
template <class Value>
class Result {
 public:
  explicit Result(Value value) : value_(std::move(value)) {}
  explicit Result(Error error) : value_(std::move(error)) {}

  [[nodiscard]] const Error* error() const { return std::get_if<Error>(&value_); }

  // Moves the value out, or throws the error.
  Value take() {
    if (const Error* failure = error()) throw Error(*failure);
    return std::move(std::get<Value>(value_));
  }

 private:
  std::variant<Value, Error> value_;
};

// A lock's result is the public type, so that a user's callback needs no wrapper.
template <class Value>
using Completion =
    std::function<void(std::conditional_t<std::is_same_v<Value, Lock>, AcquireResult, Result<Value>>)>;

// One call of the public API, written once as a coroutine, which its caller either waits for or submits.
//
// The coroutine starts at once, checks its arguments and copies them, and then awaits Enter. From there on it
// runs with the engine's mutex, on whichever thread has its next outcome. So after Enter it must not block,
// use an argument that was a reference or a view, or destroy a Lock that holds something.
template <class Value>
class [[nodiscard]] Operation {
 public:
  class promise_type final : public Job {  // NOLINT(readability-identifier-naming): the language names it.
   public:
    Operation get_return_object() {
      coroutine = std::coroutine_handle<promise_type>::from_promise(*this);
      return Operation(this);
    }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_value(Value returned) { value_.emplace(std::move(returned)); }
    void unhandled_exception() { failure = std::current_exception(); }

    void complete() override {
      on_cancel.reset();
      try {
        if (failure) std::rethrow_exception(failure);
      } catch (const Error& error) {
        return finish(error);
      }
      finish(std::move(*value_));
    }

   private:
    friend class Operation;

    template <class Argument>
    void finish(Argument&& argument) {
      using Ending = std::conditional_t<std::is_same_v<Value, Lock>, AcquireResult, Result<Value>>;
      Ending ending(std::forward<Argument>(argument));
      const Completion<Value> done = std::move(done_);
      coroutine.destroy();
      done(std::move(ending));
    }

    std::optional<Value> value_;
    Completion<Value> done_;
  };

  Operation(Operation&& other) noexcept : job_(std::exchange(other.job_, nullptr)) {}
  Operation& operator=(Operation&&) = delete;
  ~Operation() {
    if (job_ != nullptr) job_->coroutine.destroy();
  }

  // Blocks until it is over, and returns its value or throws its error.
  Value wait() && {
    if (!job_->coroutine.done()) job_->engine->run(*job_);
    if (job_->failure) std::rethrow_exception(job_->failure);
    return std::move(*job_->value_);
  }

  // Whether it ended before it reached an engine, as for a bad argument.
  [[nodiscard]] bool has_ended() const { return job_->coroutine.done(); }

  // Returns at once, and calls `done` exactly once, on the engine's callback thread. One that has already
  // ended uses that of `engine`, or without one, this thread.
  void submit(Completion<Value> done, std::shared_ptr<Engine> engine = nullptr) && {
    job_->done_ = std::move(done);
    if (job_->engine) {
      engine = job_->engine;
    } else {
      job_->engine = engine;
    }
    engine ? engine->submit(*job_) : job_->complete();
    job_ = nullptr;
  }

  // The same, but `start` is given the engine and the job, to submit it in another way.
  void submit_by(Completion<Value> done, const auto& start) && {
    job_->done_ = std::move(done);
    const std::shared_ptr<Engine> engine = job_->engine;
    engine ? start(engine, *job_) : job_->complete();
    job_ = nullptr;
  }

 private:
  explicit Operation(promise_type* job) : job_(job) {}

  promise_type* job_;
};

// Awaiting it waits for the operation to be started, and gives the engine. `cancel` ends whichever wait the
// operation then has.
class Enter {
 public:
  enum class When : std::uint8_t { open, even_closed };

  explicit Enter(std::shared_ptr<Engine> engine, std::stop_token cancel = {}, When when = When::open)
      : engine_(std::move(engine)), cancel_(std::move(cancel)), when_(when) {}

  static bool await_ready() { return false; }

  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> coroutine) {
    job_ = &coroutine.promise();
    job_->engine = std::move(engine_);
    job_->cancel = std::move(cancel_);
  }

  [[nodiscard]] Engine& await_resume() const {
    if (when_ == When::open && job_->engine->is_closing()) throw client::closed_error();
    return *job_->engine;
  }

 private:
  std::shared_ptr<Engine> engine_;
  std::stop_token cancel_;
  When when_;
  Job* job_ = nullptr;
};

// Awaiting it gives the outcome of a call to the core, which is valid until the next wait. It throws the
// call's error, unless that has the code which is tolerated.
class OutcomeOf {
 public:
  explicit OutcomeOf(client::Id call, std::optional<ErrorCode> tolerated = {})
      : call_(call), tolerated_(tolerated) {}

  static bool await_ready() { return false; }

  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> coroutine) {
    Job& job = coroutine.promise();
    if (job.engine->is_closing()) return false;  // Nobody would answer.
    job.awaited = call_;
    job_ = &job;
    return true;
  }

  client::Outcome& await_resume()
      const {  // NOLINT(modernize-use-nodiscard): success is often all that matters.
    if (job_ == nullptr) throw client::closed_error();
    client::Outcome& outcome = *job_->outcome;
    if (outcome.error && outcome.error->code() != tolerated_) throw Error(*outcome.error);
    return outcome;
  }

 private:
  client::Id call_;
  std::optional<ErrorCode> tolerated_;
  Job* job_ = nullptr;
};

}  // namespace baton::detail
