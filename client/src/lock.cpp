#include <baton/lock.h>

#include "client/src/arguments.h"
#include "client/src/engine.h"

namespace baton {
namespace {

using client::Core;
using client::Feature;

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

Lock::~Lock() {
  if (is_usable(engine_)) engine_->release_unconfirmed(id_);
}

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

detail::Engine& Lock::holding_engine() const {
  if (!held()) throw Error(ErrorCode::lost, "the lock is not held: it was lost or released");
  return *engine_;
}

void Lock::renew(std::optional<TimeSpan> ttl) {
  const std::optional<Duration> checked = detail::checked_ttl(ttl);
  holding_engine().call([&](Core& core) { return core.renew(id_, checked); });
}

void Lock::downgrade() {
  holding_engine().call([&](Core& core) { return core.group_for(Feature::conversions).convert(id_, true); });
}

bool Lock::try_upgrade() {
  try {
    token_ = holding_engine()
                 .call([&](Core& core) { return core.group_for(Feature::conversions).convert(id_, false); })
                 .number;
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::busy) throw;
    return false;
  }
}

bool Lock::wait(std::string_view condition, const WaitOptions& options) {
  const std::string checked = detail::checked_condition(condition);
  const client::Outcome granted = holding_engine().sleep(id_, checked, options);
  token_ = granted.number;
  return !granted.gave_up;
}

void Lock::notify_one(std::string_view condition) { notify(condition, false); }
void Lock::notify_all(std::string_view condition) { notify(condition, true); }

void Lock::notify(std::string_view condition, bool all) {
  const std::string checked = detail::checked_condition(condition);
  holding_engine().call(
      [&](Core& core) { return core.group_for(Feature::conditions).notify(id_, checked, all); });
}

void Lock::release() {
  if (is_usable(engine_)) engine_->release(id_);
}

}  // namespace baton
