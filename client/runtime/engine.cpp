#include "client/runtime/engine.h"

#include <pthread.h>

#include <atomic>

namespace baton::detail {
namespace {

// How long a client that is being destroyed waits for the broker to hear of that.
constexpr Duration goodbye_wait = std::chrono::milliseconds(500);

std::atomic<unsigned> forks = 0;

}  // namespace

unsigned fork_generation() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks.load(std::memory_order_relaxed);
}

Engine::Engine(const std::vector<Address>& brokers, ConnectionOptions connection_options,
               std::unique_ptr<client::Core> source, Logger::Callback log)
    : reactor_(brokers, std::move(connection_options), std::move(source), [this] { return deliver(); }),
      logger_(std::move(log)) {
  reactor_.start();
}

void Engine::run(Job& job) {
  Caller caller;
  job.caller = &caller;
  listen_for_cancel(job);
  Guard lock = reactor_.enter();
  resume(job);
  reactor_.await(caller, lock, callbacks_.is_busy());
  if (lock) reactor_.pass_on_reading();
}

void Engine::submit(Job& job) {
  listen_for_cancel(job);
  Guard lock = reactor_.enter();
  if (closing_) {
    if (!job.coroutine.done()) job.coroutine.resume();  // It ends without waiting.
    lock.unlock();
    return job.complete();
  }
  callbacks_.expect(job.engine);
  start(job);
  reactor_.take_links_back();  // The borrower may be idle.
  reactor_.exchange_soon();
}

bool Engine::submit(Job& job, const Borrower& borrower, bool may_batch) {
  listen_for_cancel(job);
  Guard lock = reactor_.lock();
  if (closing_) {
    lock.unlock();
    job.on_cancel.reset();
    submit(job);
    return true;
  }
  const Time now = BootClock::now();
  core().advance(now);
  callbacks_.expect(job.engine);
  const bool sends = !may_batch || waiting_.empty();
  // What is left unsent does not renew the loan, so it goes out even if the borrower stays busy.
  if (sends || !reactor_.loan().is_with(borrower)) reactor_.lend_links(borrower, now);
  complete_here(lock, [&] {
    start(job);
    if (sends) reactor_.exchange();
  });
  return sends;
}

bool Engine::serve(const Borrower& borrower, bool has_jobs) {
  Guard lock = reactor_.lock();
  if (!reactor_.loan().is_with(borrower)) return false;
  const Time now = BootClock::now();
  core().advance(now);
  if (has_jobs) reactor_.lend_links(borrower, now);
  complete_here(lock, [this] { reactor_.exchange(reactor_.readable_links()); });
  return true;
}

// If nobody else is waiting, the loan is left to run out, since the borrower is likely to be back.
void Engine::stop_serving(const Borrower& borrower) {
  const Guard lock = reactor_.lock();
  if (!waiting_.empty() && reactor_.loan().is_with(borrower)) reactor_.take_links_back();
}

void Engine::complete_here(Guard& lock, const std::function<void()>& work) {
  const std::vector<Job*> ended = callbacks_.intercept(work);
  lock.unlock();
  for (Job* job : ended) job->complete();
}

void Engine::start(Job& job) { job.coroutine.done() ? callbacks_.post(job) : static_cast<void>(resume(job)); }

void Engine::listen_for_cancel(Job& job) {
  if (!job.cancel.stop_possible()) return;
  job.on_cancel.emplace(job.cancel, [this, &job] {
    tell([&job](client::Core& core) {
      job.is_cancelled = true;
      if (job.awaited != 0) core.cancel(job.awaited);
    });
  });
}

// Returns whether the job waits for another call.
bool Engine::resume(Job& job) {
  job.awaited = 0;
  job.coroutine.resume();
  if (job.coroutine.done()) {
    job.caller != nullptr ? reactor_.finish(*job.caller) : callbacks_.post(job);
    return false;
  }
  spare_nodes_.insert(waiting_, job.awaited)->second = &job;
  if (job.is_cancelled) core().cancel(job.awaited);
  return true;
}

bool Engine::deliver() {
  client::Output& output = core().output();
  for (const client::Id entry : output.lost) loss_signals_.raise(entry);
  output.lost.clear();
  for (client::LogLine& line : output.log) logger_.write(line.level, std::move(line.text));
  output.log.clear();

  bool has_called = false;
  outcomes_.swap(output.outcomes);
  for (client::Outcome& outcome : outcomes_) {
    auto node = waiting_.extract(outcome.call);
    if (node.empty()) continue;
    Job& job = *node.mapped();
    spare_nodes_.keep(std::move(node));
    job.outcome = &outcome;
    has_called = resume(job) || has_called;
  }
  outcomes_.clear();
  if (closing_) closing_progress_.notify_all();
  // A job that ends may have released what it had taken.
  return std::exchange(has_released_, false) || has_called;
}

void Engine::release_in_job(client::Id entry) {
  core().release_unconfirmed(entry);
  has_released_ = true;
}

void Engine::tell(const std::function<void(client::Core&)>& change) {
  const Guard lock = reactor_.enter();
  change(core());
  reactor_.exchange();
}

void Engine::release_unconfirmed(client::Id entry) {
  const Guard lock = reactor_.lock();
  // Callbacks come in runs, and their releases can share a frame and a look at the clock.
  const bool later = reactor_.will_exchange_soon() || callbacks_.is_this_thread();
  if (!later) core().advance(BootClock::now());
  if (!loss_signals_.empty() && !core().is_lost(entry)) loss_signals_.forget(entry);
  core().release_unconfirmed(entry);
  later ? reactor_.exchange_soon() : reactor_.exchange_together();
}

Duration Engine::remaining(client::Id entry) {
  const Guard lock = reactor_.enter();
  return core().remaining(entry);
}

void Engine::look_at(client::Id entry, const std::function<void(const client::Claim&)>& read) {
  const Guard lock = reactor_.lock();
  if (const client::Claim* hold = core().find_hold(entry)) read(*hold);
}

Duration Engine::grace(client::Id entry) {
  const Guard lock = reactor_.enter();
  const client::Claim* hold = core().find_hold(entry);
  return hold != nullptr ? core().group_for(client::Feature::oversight).grace(*hold) : Duration{};
}

std::stop_token Engine::lost(client::Id entry) {
  const Guard lock = reactor_.enter();
  if (core().remaining(entry) > Duration{}) return loss_signals_.token_for(entry);
  std::stop_source settled;
  if (core().is_lost(entry)) settled.request_stop();
  return settled.get_token();
}

void Engine::warn(std::string line) {
  const Guard lock = reactor_.lock();
  logger_.write(LogLevel::warning, std::move(line));
}

void Engine::close() {
  Guard lock = reactor_.enter();
  closing_ = true;
  reactor_.take_links_back();
  core().stop_waiting();
  reactor_.exchange();
  closing_progress_.wait_for(lock, core().gives_back_until() - BootClock::now(),
                             [this] { return core().gives_back_until() == Time{}; });
  core().advance(BootClock::now());
  core().close();
  reactor_.exchange();
  closing_progress_.wait_for(lock, goodbye_wait, [this] { return core().is_closed(); });
  lock.unlock();
  reactor_.stop();
  loss_signals_.finish();
  logger_.finish();
  callbacks_.finish();
}

}  // namespace baton::detail
