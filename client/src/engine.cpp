#include "client/src/engine.h"

#include <pthread.h>

#include <atomic>

#include "client/src/arguments.h"

namespace baton::detail {
namespace {

using client::closed_error;
using client::Core;
using client::Id;

constexpr Duration farewell_wait = std::chrono::milliseconds(500);

// A reader with this many async calls in flight stays awake for their answers.
constexpr std::size_t calls_worth_a_spin = 64;
constexpr Duration spin_time = std::chrono::microseconds(200);

std::atomic<unsigned> forks = 0;

}  // namespace

unsigned fork_generation() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks.load(std::memory_order_relaxed);
}

Engine::Engine(const std::vector<Address>& brokers, Connector connector, std::unique_ptr<Core> core,
               Logger::Callback log)
    : owned_core_(std::move(core)),
      links_(brokers, std::move(connector), keeper_bell_),
      alarm_(keeper_bell_, links_.fd()),
      logger_(std::move(log)) {
  const SignalsBlocked blocked;
  keeper_ = std::thread([this] { keep(); });
}

Engine::Guard Engine::enter() {
  std::unique_lock lock(mutex_);
  core_.advance(BootClock::now());
  return lock;
}

client::Outcome Engine::call(const Start& start, const std::stop_token& cancel) {
  Caller caller;
  // Made and destroyed without the mutex, which its callback takes.
  Cancellation cancellation;
  std::unique_lock lock = enter();
  if (closing_) throw closed_error();
  const Id id = start(core_);
  callers_[id] = &caller;
  if (cancel.stop_possible()) {
    lock.unlock();
    cancellation.emplace(cancel, [this, id] { tell([id](Core& core) { core.cancel(id); }); });
    lock.lock();
  }
  await(caller, lock);
  if (lock) {
    pass_on_reading();
    lock.unlock();
  }
  if (caller.outcome.error) throw Error(*caller.outcome.error);
  return std::move(caller.outcome);
}

void Engine::await(Caller& caller, Guard& lock) {
  if (reader_ == nullptr) alarm_.watch_links(false);
  exchange_together();
  while (!caller.done) {
    if (reader_ != nullptr) {
      sleep_until_woken(caller, lock);
      if (!lock) return;
      continue;
    }
    reader_ = &caller;
    alarm_.watch_links(false);
    const bool is_busy = async_calls_.size() >= calls_worth_a_spin;
    lock.unlock();
    const std::uint64_t readable = wait_for_links(is_busy);
    lock.lock();
    reader_ = nullptr;
    links_.set_interrupted(false);
    core_.advance(BootClock::now());
    exchange(readable);
  }
}

std::uint64_t Engine::wait_for_links(bool spin_first) {
  if (!spin_first) return links_.wait(-1);
  Time now = BootClock::now();
  for (const Time until = now + spin_time; now < until;) {
    if (const std::uint64_t readable = links_.wait(0)) return readable;
    if (!spinner_.yield(now)) break;
  }
  return links_.wait(-1);
}

// Takes the mutex again only if it has more to do than to return its outcome.
void Engine::sleep_until_woken(Caller& caller, Guard& lock) {
  caller.asleep = true;
  caller.place = sleepers_.size();
  sleepers_.push_back(&caller);
  lock.unlock();
  const unsigned reasons = caller.wakeup.wait(spinner_);
  if (reasons == Wakeup::done && --waking_ != 0) return;
  lock.lock();
  if (reasons != Wakeup::done && ((reasons | caller.wakeup.take()) & Wakeup::done) != 0) --waking_;
  if (caller.asleep) remove_sleeper(caller);
  if (waking_ != 0 || !exchange_deferred_) return;
  core_.advance(BootClock::now());
  exchange();
}

void Engine::remove_sleeper(Caller& caller) {
  caller.asleep = false;
  sleepers_.back()->place = caller.place;
  sleepers_[caller.place] = sleepers_.back();
  sleepers_.pop_back();
}

void Engine::wake(Caller& caller) {
  caller.done = true;
  if (&caller == reader_) links_.set_interrupted(true);
  if (!caller.asleep) return;
  remove_sleeper(caller);
  ++waking_;
  mutex_.wake(caller.wakeup, Wakeup::done);
}

void Engine::pass_on_reading() {
  if (reader_ != nullptr) return;
  if (sleepers_.empty()) return alarm_.watch_links(callbacks_overdue_at_ == never);
  // A recent sleeper takes over, since it is likely to wait the longest.
  mutex_.wake(sleepers_.back()->wakeup, Wakeup::turn_to_read);
}

Lock Engine::acquire(client::Wish&& wish, const std::stop_token& cancel) {
  std::string name = wish.terms.name;
  const client::Outcome granted = call([&wish](Core& core) { return core.acquire(std::move(wish)); }, cancel);
  return granted.number == 0 ? Lock()
                             : Lock(shared_from_this(), granted.call, std::move(name), granted.number);
}

std::vector<Lock> Engine::acquire_all(client::Wish&& wish, const std::stop_token& cancel) {
  const std::vector<std::string> also = wish.also;
  std::vector<Lock> locks;
  locks.reserve(1 + also.size());
  const Lock& first = locks.emplace_back(acquire(std::move(wish), cancel));
  for (const std::string& name : also)
    locks.push_back({shared_from_this(), first.id_ + locks.size(), name, first.token()});
  return locks;
}

client::Outcome Engine::sleep(std::atomic<Id>& entry, const std::string& condition,
                              const WaitOptions& options) {
  return call(
      [&](Core& core) {
        const Id sleeper =
            core.group_for(client::Feature::conditions).sleep(entry, condition, timeout_of(options));
        if (core.remaining(entry) > Duration{} || core.is_lost(entry)) return sleeper;  // It was refused.
        if (auto signal = loss_signals_.extract(entry)) loss_signals_[sleeper] = signal.mapped();
        return entry = sleeper;
      },
      options.cancel);
}

void Engine::tell(const std::function<void(Core&)>& change) {
  const std::unique_lock lock = enter();
  change(core_);
  exchange();
}

void Engine::release(Id entry) {
  {
    const std::unique_lock lock = enter();
    if (closing_) {
      const bool lost = core_.is_lost(entry);
      core_.release_unconfirmed(entry);
      if (lost) throw Error(ErrorCode::lost, "the hold was lost when its client was destroyed");
      return;
    }
  }
  call([&](Core& core) {
    if (!core.is_lost(entry)) loss_signals_.erase(entry);
    return core.release(entry);
  });
}

void Engine::release_unconfirmed(Id entry) {
  const Guard lock(mutex_);
  // Callbacks come in runs, and their releases can share a frame and a look at the clock.
  const bool later = exchange_requested_ || std::this_thread::get_id() == callback_thread_id_;
  if (!later) core_.advance(BootClock::now());
  if (!loss_signals_.empty() && !core_.is_lost(entry)) loss_signals_.erase(entry);
  core_.release_unconfirmed(entry);
  later ? exchange_soon() : exchange_together();
}

Duration Engine::remaining(Id entry) {
  const std::unique_lock lock = enter();
  return core_.remaining(entry);
}

std::stop_token Engine::lost(Id entry) {
  const std::unique_lock lock = enter();
  if (core_.remaining(entry) > Duration{}) {
    loss_reporter_.prepare();
    return loss_signals_[entry].get_token();
  }
  std::stop_source settled;
  if (core_.is_lost(entry)) settled.request_stop();
  return settled.get_token();
}

void Engine::warn(std::string line) {
  const Guard lock(mutex_);
  logger_.write(LogLevel::warning, std::move(line));
}

void Engine::close() {
  std::unique_lock lock = enter();
  closing_ = true;
  core_.stop_waiting();
  exchange();
  closed_.wait_for(lock, core_.gives_back_until() - BootClock::now(),
                   [this] { return core_.gives_back_until() == Time{}; });
  core_.advance(BootClock::now());
  core_.close();
  exchange();
  closed_.wait_for(lock, farewell_wait, [this] { return core_.is_closed(); });
  stopped_ = true;
  alarm_.ring();
  wake_callback_thread();
  lock.unlock();
  keeper_.join();
  loss_reporter_.finish();
  logger_.finish();
  if (callback_thread_.joinable()) {
    std::this_thread::get_id() == callback_thread_id_ ? callback_thread_.detach() : callback_thread_.join();
  }
  links_.close();
}

void Engine::keep() {
  for (std::unique_lock lock(mutex_); !stopped_; lock.lock()) {
    const Time now = BootClock::now();
    alarm_.forget_deadline_if_past(now);
    if (callbacks_overdue_at_ <= now) {
      callbacks_overdue_at_ = never;
      pass_on_reading();
    }
    core_.advance(now);
    links_.finish_lookups(core_);
    exchange(links_.wait(0));
    lock.unlock();
    alarm_.wait();
  }
}

// Reads, sends, and hands out what came of it.
void Engine::exchange(std::uint64_t readable) {
  if (stopped_) return;
  exchange_requested_ = exchange_deferred_ = false;
  links_.receive(readable, core_);
  core_.flush();
  links_.send(core_);
  deliver();
  alarm_.wake_by(std::min(core_.deadline(), callbacks_overdue_at_));
  if (closing_) closed_.notify_all();
}

// While callers are waking up, the last of them sends for all, so that many threads share one frame.
void Engine::exchange_together() {
  if (waking_ == 0) return exchange();
  exchange_deferred_ = true;
  deliver();
}

// Leaves it to the keeper or the end of a run of callbacks, so that whatever comes before then goes in the
// same frame.
void Engine::exchange_soon() {
  if (!std::exchange(exchange_requested_, true) && callbacks_overdue_at_ == never) alarm_.ring();
}

void Engine::deliver() {
  client::Output& output = core_.output();
  for (client::Outcome& outcome : output.outcomes) deliver(outcome);
  output.outcomes.clear();

  for (const Id entry : output.lost) {
    if (auto signal = loss_signals_.extract(entry)) {
      loss_reporter_.post([source = signal.mapped()]() mutable { source.request_stop(); });
    }
  }
  output.lost.clear();

  for (client::LogLine& line : output.log) logger_.write(line.level, std::move(line.text));
  output.log.clear();
}

void Engine::deliver(client::Outcome& outcome) {
  if (const auto waiting = callers_.extract(outcome.call)) {
    waiting.mapped()->outcome = std::move(outcome);
    wake(*waiting.mapped());
  } else if (auto async = async_calls_.extract(outcome.call)) {
    AsyncCall& call = finished_calls_.emplace_back(std::move(async)).mapped();
    call.token = outcome.number;
    call.error = std::move(outcome.error);
    if (!callback_caller_.done) wake_callback_thread();
  }
}

}  // namespace baton::detail
