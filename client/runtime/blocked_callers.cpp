#include "client/runtime/blocked_callers.h"

namespace baton::detail {

constexpr Duration spin_time = std::chrono::microseconds(200);

std::uint64_t BlockedCallers::read(Caller& caller, Guard& lock, bool spin_first) {
  reader_ = &caller;
  lock.unlock();
  const std::uint64_t readable = wait_for_links(spin_first);
  lock.lock();
  reader_ = nullptr;
  links_.set_interrupted(false);
  return readable;
}

std::uint64_t BlockedCallers::wait_for_links(bool spin_first) {
  if (!spin_first) return links_.wait(-1);
  Time now = BootClock::now();
  for (const Time until = now + spin_time; now < until;) {
    if (const std::uint64_t readable = links_.wait(0)) return readable;
    if (!spinner_.yield(now)) break;
  }
  return links_.wait(-1);
}

void BlockedCallers::sleep(Caller& caller, Guard& lock) {
  caller.place = sleepers_.size();
  sleepers_.push_back(&caller);
  lock.unlock();
  const unsigned reasons = caller.wakeup.wait(spinner_);
  if (reasons == Wakeup::done && --waking_ != 0) return;
  lock.lock();
  if (reasons != Wakeup::done && ((reasons | caller.wakeup.take()) & Wakeup::done) != 0) --waking_;
  if (caller.place) remove_sleeper(caller);
}

void BlockedCallers::remove_sleeper(Caller& caller) {
  sleepers_.back()->place = caller.place;
  sleepers_[*caller.place] = sleepers_.back();
  sleepers_.pop_back();
  caller.place.reset();
}

void BlockedCallers::finish(Caller& caller) {
  caller.done = true;
  if (&caller == reader_) links_.set_interrupted(true);
  if (!caller.place) return;
  remove_sleeper(caller);
  ++waking_;
  mutex_.wake(caller.wakeup, Wakeup::done);
}

bool BlockedCallers::appoint_reader() {
  // The latest sleeper is likely to wait the longest.
  if (!sleepers_.empty()) mutex_.wake(sleepers_.back()->wakeup, Wakeup::turn_to_read);
  return !sleepers_.empty();
}

}  // namespace baton::detail
