#include <baton/lock.h>

#include "client/src/arguments.h"
#include "client/src/operations.h"

namespace baton {
namespace {

bool is_usable(const std::shared_ptr<detail::Engine>& engine) { return engine && !engine->is_inherited(); }

}  // namespace

Lock::Lock(std::shared_ptr<detail::Engine> engine, std::uint64_t id, std::string name, std::uint64_t token)
    : engine_(std::move(engine)), id_(id), name_(std::move(name)), token_(token) {}

Lock::Lock(Lock&& other) noexcept
    : Lock(std::move(other.engine_), other.id_, std::move(other.name_), other.token_) {}

Lock& Lock::operator=(Lock&& other) noexcept {
  Lock taken(std::move(other));
  std::swap(engine_, taken.engine_);
  taken.id_ = id_.exchange(taken.id_);
  std::swap(name_, taken.name_);
  token_ = taken.token();
  return *this;
}

Lock::~Lock() { detail::Operations::release_unconfirmed(*this); }

bool Lock::held() const { return remaining() > Duration{}; }

std::chrono::microseconds Lock::remaining() const {
  return is_usable(engine_) ? engine_->remaining(id_) : Duration{};
}

std::stop_token Lock::lost() const {
  if (is_usable(engine_)) return engine_->lost(id_);
  std::stop_source settled;
  if (engine_) settled.request_stop();
  return settled.get_token();
}

std::vector<std::string> Lock::slots() const {
  std::vector<std::string> slots;
  if (is_usable(engine_)) engine_->look_at(id_, [&slots](const client::Claim& hold) { slots = hold.slots; });
  return slots;
}

bool Lock::preempted() const {
  bool preempted = false;
  if (is_usable(engine_))
    engine_->look_at(id_, [&preempted](const client::Claim& hold) { preempted = hold.is_preempted; });
  return preempted;
}

bool Lock::revoked() const {
  bool revoked = false;
  if (is_usable(engine_))
    engine_->look_at(id_, [&revoked](const client::Claim& hold) { revoked = hold.grace_ends.has_value(); });
  return revoked;
}

std::chrono::microseconds Lock::grace() const {
  return is_usable(engine_) ? engine_->grace(id_) : Duration{};
}

void Lock::mark_done() { detail::Operations::mark_done(*this).wait(); }
DetachedHold Lock::detach(TimeSpan ttl) { return detail::Operations::detach(*this, ttl).wait(); }

void Lock::renew(std::optional<TimeSpan> ttl) { detail::Operations::renew(*this, ttl).wait(); }
void Lock::release() { detail::Operations::release(*this).wait(); }
void Lock::downgrade() { detail::Operations::downgrade(*this).wait(); }
bool Lock::try_upgrade() { return detail::Operations::try_upgrade(*this).wait(); }

bool Lock::wait(std::string_view condition, const WaitOptions& options) {
  return detail::Operations::wait(*this, condition, options).wait();
}

void Lock::notify_one(std::string_view condition) {
  detail::Operations::notify(*this, condition, false).wait();
}
void Lock::notify_all(std::string_view condition) {
  detail::Operations::notify(*this, condition, true).wait();
}

namespace detail {

std::shared_ptr<Engine> Operations::engine_of(const Lock& lock) {
  if (!lock.held()) throw Error(ErrorCode::lost, "the lock is not held: it was lost or released");
  return lock.engine_;
}

Operation<Nothing> Operations::renew(Lock& lock, std::optional<TimeSpan> ttl) {
  const std::optional<Duration> length = checked_ttl(ttl);
  Enter enter(engine_of(lock));
  client::Core& core = (co_await enter).core();
  co_await OutcomeOf(core.renew(lock.id_, length));
  co_return Nothing{};
}

Operation<Nothing> Operations::release(Lock& lock) {
  if (!is_usable(lock.engine_)) co_return Nothing{};
  Enter enter(lock.engine_, {}, Enter::When::even_closed);
  Engine& engine = co_await enter;
  const bool is_lost = engine.core().is_lost(lock.id_);
  if (!is_lost) engine.loss_signals().forget(lock.id_);
  if (engine.is_closing()) {
    engine.release_in_job(lock.id_);
    if (is_lost) throw Error(ErrorCode::lost, "the hold was lost when its client was destroyed");
  } else {
    co_await OutcomeOf(engine.core().release(lock.id_));
  }
  co_return Nothing{};
}

void Operations::release_unconfirmed(const Lock& lock) {
  if (is_usable(lock.engine_)) lock.engine_->release_unconfirmed(lock.id_);
}

Operation<Nothing> Operations::downgrade(Lock& lock) {
  Enter enter(engine_of(lock));
  client::Core& core = (co_await enter).core();
  co_await OutcomeOf(core.convert(lock.id_, /*shared=*/true));
  co_return Nothing{};
}

Operation<bool> Operations::try_upgrade(Lock& lock) {
  Enter enter(engine_of(lock));
  client::Core& core = (co_await enter).core();
  const client::Outcome& outcome =
      co_await OutcomeOf(core.convert(lock.id_, /*shared=*/false), ErrorCode::busy);
  if (!outcome.error) lock.token_ = outcome.token;
  co_return !outcome.error;
}

Operation<bool> Operations::wait(Lock& lock, std::string_view condition, const WaitOptions& options) {
  const std::string own_condition = checked_condition(condition);
  const std::optional<Duration> timeout = timeout_of(options);
  Enter enter(engine_of(lock), options.cancel);
  Engine& engine = co_await enter;
  const client::Id sleeper = engine.core().sleep(lock.id_, own_condition, timeout);
  // Unless the sleep was refused, the Lock takes the new id at once, so that it is never left with a stale
  // one.
  if (engine.core().remaining(lock.id_) == Duration{} && !engine.core().is_lost(lock.id_))
    engine.loss_signals().move(lock.id_.exchange(sleeper), sleeper);
  try {
    const client::Outcome& granted = co_await OutcomeOf(sleeper);
    lock.token_ = granted.token;
    co_return !granted.gave_up;
  } catch (const Error&) {
    engine.loss_signals().raise(sleeper);  // The lock will not come back, and other threads may rely on it.
    throw;
  }
}

Operation<Nothing> Operations::notify(Lock& lock, std::string_view condition, bool all) {
  const std::string own_condition = checked_condition(condition);
  Enter enter(engine_of(lock));
  client::Core& core = (co_await enter).core();
  co_await OutcomeOf(core.notify(lock.id_, own_condition, all));
  co_return Nothing{};
}

}  // namespace detail
}  // namespace baton
