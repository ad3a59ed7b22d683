#include "client/python/native/job.h"

#include <pybind11/pybind11.h>

#include <thread>

namespace baton::python {

void Mailbox::post(std::uint64_t job) {
  std::unique_lock lock(mutex_);
  finished_.push_back(job);
  if (finished_.size() > 1) return;
  lock.unlock();
  bell_.ring();
}

std::vector<std::uint64_t> Mailbox::take() {
  bell_.clear();
  const std::scoped_lock lock(mutex_);
  return std::exchange(finished_, {});
}

struct Job::State {
  void finish(Result outcome) {
    if (claimed.exchange(true)) return;
    result = std::move(outcome);
    done = true;
    mailbox->post(number);
  }

  std::shared_ptr<Mailbox> mailbox;
  std::uint64_t number = 0;
  std::atomic<bool> claimed = false;
  std::atomic<bool> done = false;
  Result result;
};

Job::Job(std::shared_ptr<Mailbox> mailbox, std::uint64_t number) : state_(std::make_shared<State>()) {
  state_->mailbox = std::move(mailbox);
  state_->number = number;
}

void Job::run(Work work) {
  const SignalsBlocked blocked;
  std::thread([work = std::move(work), finish = finisher()]() mutable {
    Result result;
    try {
      result = work();
    } catch (...) {
      result = [error = std::current_exception()]() -> pybind11::object { std::rethrow_exception(error); };
    }
    work = nullptr;  // What it shares must be let go before Python hears that it is over.
    finish(std::move(result));
  }).detach();
}

std::function<void(Result)> Job::finisher() const {
  return [state = state_](Result result) { state->finish(std::move(result)); };
}

void Job::finish_on(const std::stop_token& signal) {
  trigger_ = std::make_unique<Trigger>(signal, [state = state_] { state->finish({}); });
}

// A forked child must neither cancel its parent's call nor wait for its parent's threads.
void Job::cancel() {
  if (!state_ || creator_ != getpid()) return;
  cancel_.request_stop();
  if (trigger_) state_->finish({});
}

void Job::abandon() {
  if (!state_) return;
  if (creator_ != getpid()) static_cast<void>(trigger_.release());
  trigger_.reset();
  cancel();
  if (done()) take();
  state_.reset();
}

bool Job::done() const { return state_ && state_->done; }

Result Job::take() {
  if (!done()) throw std::logic_error("the job has no result");
  return std::exchange(state_->result, nullptr);
}

}  // namespace baton::python
