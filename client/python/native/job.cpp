#include "client/python/native/job.h"

#include <pybind11/pybind11.h>

#include <thread>

namespace baton::python {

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

Job::Job(std::shared_ptr<Mailbox> mailbox, std::uint64_t number)
    : mailbox_(std::move(mailbox)), state_(std::make_shared<State>()) {
  mailbox_->add_job();
  state_->mailbox = mailbox_;
  state_->number = number;
}

Mailbox& Job::mailbox() const {
  if (!mailbox_) throw std::logic_error("the job has been abandoned");
  return *mailbox_;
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
  if (!state_ || generation_ != detail::fork_generation()) return;
  cancel_.request_stop();
  if (trigger_) state_->finish({});
}

void Job::abandon() {
  if (!state_) return;
  if (generation_ != detail::fork_generation()) static_cast<void>(trigger_.release());
  trigger_.reset();
  if (!done()) cancel();
  if (done()) take();
  state_.reset();
  std::exchange(mailbox_, nullptr)->remove_job();
}

bool Job::done() const { return state_ && state_->done; }

Result Job::take() {
  if (!done()) throw std::logic_error("the job has no result");
  return std::exchange(state_->result, nullptr);
}

}  // namespace baton::python
