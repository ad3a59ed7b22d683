#include <baton/lock.h>

#include "client/src/arguments.h"
#include "client/src/engine.h"

namespace baton {
namespace {

bool is_usable(const std::shared_ptr<detail::Engine>& engine) { return engine && !engine->is_inherited(); }

}  // namespace

Lock::Lock(std::shared_ptr<detail::Engine> engine, std::uint64_t id, std::string name, std::uint64_t token)
    : engine_(std::move(engine)), id_(id), name_(std::move(name)), token_(token) {}

Lock::Lock(Lock&& other) noexcept = default;

Lock& Lock::operator=(Lock&& other) noexcept {
  Lock taken(std::move(other));
  std::swap(engine_, taken.engine_);
  std::swap(id_, taken.id_);
  std::swap(name_, taken.name_);
  std::swap(token_, taken.token_);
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

void Lock::renew(std::optional<TimeSpan> ttl) {
  const std::optional<Duration> checked = detail::checked_ttl(ttl);
  if (!held()) throw Error(ErrorCode::lost, "the lock cannot be renewed: it was lost or released");
  engine_->call([&](client::Core& core) { return core.renew(id_, checked); });
}

void Lock::release() {
  if (is_usable(engine_)) engine_->release(id_);
}

}  // namespace baton
