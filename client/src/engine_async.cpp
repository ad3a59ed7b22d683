// Async acquires, and the thread that runs their callbacks.
#include "client/src/engine.h"

namespace baton::detail {
namespace {

// What a run of callbacks asks for goes out as one frame. Short runs keep the broker busy meanwhile.
constexpr std::size_t callbacks_per_run = 128;

// If a run takes longer, the keeper does its reading and sending.
constexpr Duration run_allowance = std::chrono::milliseconds(1);

}  // namespace

void Engine::acquire_async(client::Wish&& wish, const std::stop_token& cancel,
                           std::function<void(AcquireResult)>& done) {
  const auto cancellation = cancel.stop_possible() ? std::make_shared<Cancellation>() : nullptr;
  std::string name = wish.terms.name;
  std::unique_lock lock = enter();
  if (closing_) throw client::closed_error();
  start_callback_thread();
  const client::Id id = core_.acquire(std::move(wish));
  AsyncCall& call = spare_calls_.insert(async_calls_, id)->second;
  call.name = std::move(name);
  call.done = std::move(done);
  call.cancellation = cancellation;
  exchange_soon();
  lock.unlock();
  if (cancellation)
    cancellation->emplace(cancel, [self = shared_from_this(), id] {
      self->tell([id](client::Core& core) { core.cancel(id); });
    });
}

void Engine::fail_async(const Error& error, std::function<void(AcquireResult)> done) {
  std::unique_lock lock(mutex_);
  if (closing_) {
    lock.unlock();
    return done(AcquireResult(error));
  }
  start_callback_thread();
  finished_calls_.push_back(async_calls_.extract(
      async_calls_.emplace(0, AsyncCall{.done = std::move(done), .error = error}).first));
  wake_callback_thread();
}

void Engine::wake_callback_thread() {
  wake(callback_caller_);
  callbacks_due_.notify_one();
}

void Engine::start_callback_thread() {
  if (callback_thread_id_ != std::thread::id()) return;
  const SignalsBlocked blocked;
  callback_thread_ = std::thread([self = shared_from_this()] { self->run_callbacks(); });
  callback_thread_id_ = callback_thread_.get_id();
}

void Engine::run_callbacks() {
  std::vector<AsyncCalls::node_type> run;
  std::unique_lock lock(mutex_);
  while (!stopped_ || !finished_calls_.empty()) {
    if (!finished_calls_.empty()) {
      run_some_callbacks(run, lock);
      continue;
    }
    callback_caller_.done = false;
    callbacks_overdue_at_ = never;
    if (!async_calls_.empty()) {
      await(callback_caller_, lock);
      if (!lock) lock.lock();
    } else {
      pass_on_reading();
      callbacks_due_.wait(lock, [this] { return callback_caller_.done; });
    }
  }
}

void Engine::run_some_callbacks(std::vector<AsyncCalls::node_type>& run, Guard& lock) {
  for (; !finished_calls_.empty() && run.size() < callbacks_per_run; finished_calls_.pop_front()) {
    run.push_back(std::move(finished_calls_.front()));
  }
  callbacks_overdue_at_ = BootClock::now() + run_allowance;
  alarm_.wake_by(callbacks_overdue_at_);
  pass_on_reading();
  lock.unlock();
  const std::shared_ptr<Engine> self = shared_from_this();
  for (const auto& node : run) {
    AsyncCall& call = node.mapped();
    call.cancellation.reset();
    std::exchange(call.done, nullptr)(
        call.error ? AcquireResult(*call.error)
                   : AcquireResult(Lock(self, node.key(), std::move(call.name), call.token)));
  }
  lock.lock();
  for (auto& node : run) spare_calls_.keep(std::move(node));
  run.clear();
  core_.advance(BootClock::now());
  exchange();
}

}  // namespace baton::detail
