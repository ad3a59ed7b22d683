#include "client/runtime/reactor.h"

namespace baton::detail {

Reactor::Reactor(const std::vector<Address>& brokers, ConnectionOptions connection_options,
                 std::unique_ptr<client::Core> source, Deliver deliver)
    : core_(std::move(source)),
      deliver_(std::move(deliver)),
      links_(brokers, std::move(connection_options), bell_) {}

void Reactor::start() {
  const SignalsBlocked blocked;
  timer_thread_ = std::thread([this] { run_timers(); });
}

void Reactor::stop() {
  Guard lock(mutex_);
  stopped_ = true;
  alarm_.ring();
  lock.unlock();
  timer_thread_.join();
  lock.lock();
  links_.close();
}

Guard Reactor::enter() {
  Guard lock(mutex_);
  core_.advance(BootClock::now());
  return lock;
}

void Reactor::await(Caller& caller, Guard& lock, bool spin_first) {
  if (!callers_.has_reader()) alarm_.watch_links(false);
  exchange_together();
  while (!caller.done) {
    std::uint64_t readable = 0;
    if (callers_.has_reader()) {
      callers_.sleep(caller, lock);
      if (!lock) return;
      if (callers_.is_anyone_waking() || !exchange_deferred_) continue;
    } else {
      alarm_.watch_links(false);
      readable = callers_.read(caller, lock, spin_first);
    }
    core_.advance(BootClock::now());
    exchange(readable);
  }
}

void Reactor::pass_on_reading() {
  if (callers_.has_reader() || callers_.appoint_reader()) return;
  alarm_.watch_links(callbacks_due_at_ == never && !loan_.is_out());
}

void Reactor::lend_links(const Borrower& to, Time now) {
  loan_.lend(to, now);
  alarm_.watch_links(false);
  alarm_.wake_by(loan_.until());
}

void Reactor::take_links_back() {
  if (!loan_.is_out()) return;
  loan_.end();
  pass_on_reading();
  alarm_.ring();  // The borrower may have left something unsent.
}

void Reactor::leave_to_callbacks_until(Time deadline) {
  callbacks_due_at_ = deadline;
  alarm_.wake_by(deadline);
}

void Reactor::exchange(std::uint64_t readable) {
  if (stopped_) return;
  exchange_requested_ = exchange_deferred_ = false;
  links_.receive(readable, core_);
  do {
    core_.flush();
    links_.send(core_);
  } while (deliver_());
  alarm_.wake_by(std::min({core_.deadline(), callbacks_due_at_, loan_.until()}));
}

void Reactor::exchange_together() {
  if (!callers_.is_anyone_waking()) return exchange();
  exchange_deferred_ = true;
  while (deliver_()) continue;
}

void Reactor::exchange_soon() {
  if (!std::exchange(exchange_requested_, true) && callbacks_due_at_ == never) alarm_.ring();
}

void Reactor::run_timers() {
  for (Guard lock(mutex_); !stopped_; lock.lock()) {
    const Time now = BootClock::now();
    alarm_.forget_deadline_if_past(now);
    if (callbacks_due_at_ <= now) {
      callbacks_due_at_ = never;
      pass_on_reading();
    }
    if (loan_.until() <= now) take_links_back();
    core_.advance(now);
    links_.finish_lookups(core_);
    exchange(readable_links());
    lock.unlock();
    alarm_.wait();
  }
}

}  // namespace baton::detail
