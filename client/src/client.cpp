#include <baton/client.h>

#include "client/src/engine_slot.h"
#include "client/src/operations.h"
#include "common/base/text.h"
#include "common/system/sleep.h"

namespace baton {

using detail::Operations;

std::shared_ptr<detail::Engine> Operations::engine_of(Client& client) {
  if (!client.slot_) throw Error(ErrorCode::closed, "the client was moved from");
  return client.slot_->get();
}

Client::Client(ClientOptions options) : slot_(std::make_unique<detail::EngineSlot>(std::move(options))) {}
Client::Client(Client&& other) noexcept = default;
Client& Client::operator=(Client&& other) noexcept = default;
Client::~Client() = default;

std::uint64_t Client::connect() { return Operations::connect(*this).wait(); }

Lock Client::acquire(std::string_view name, const AcquireOptions& options) {
  return Operations::acquire(*this, name, options, /*by_thread=*/true).wait();
}

std::optional<Lock> Client::try_acquire(std::string_view name, const AcquireOptions& options) {
  return Operations::try_acquire(*this, name, options).wait();
}

std::vector<Lock> Client::acquire_all(const std::vector<std::string>& names, const AcquireOptions& options) {
  return Operations::acquire_all(*this, names, options).wait();
}

void Client::acquire_async(std::string_view name, const AcquireOptions& options,
                           std::function<void(AcquireResult)> done) {
  if (!done) throw Error(ErrorCode::invalid_argument, "acquire_async needs a callback");
  detail::Operation<Lock> acquire = Operations::acquire(*this, name, options, /*by_thread=*/false);
  std::shared_ptr<detail::Engine> engine = acquire.has_ended() ? Operations::engine_of(*this) : nullptr;
  std::move(acquire).submit(std::move(done), std::move(engine));
}

DetachedHold Client::acquire_detached(std::string_view name, const AcquireOptions& options) {
  return acquire_detached_permits(name, options).hold;
}

DetachedPermits Client::acquire_detached_permits(std::string_view name, const AcquireOptions& options) {
  return Operations::acquire_detached(*this, name, options).wait();
}

Lock Client::adopt(std::string_view handle) { return Operations::adopt(*this, handle).wait(); }

bool Client::once(std::string_view name, const AcquireOptions& options,
                  const std::function<void(Lock&)>& job) {
  if (!options.once && !options.once_per)
    throw Error(ErrorCode::invalid_argument,
                "running once needs a key or a period: set `once` or `once_per`");
  Lock lock;
  try {
    lock = acquire(name, options);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::already_done) return false;
    throw;
  }
  job(lock);
  lock.mark_done();
  return true;
}

void Client::throttle(std::string_view name, const AcquireOptions& options) {
  Operations::throttle(*this, name, options).wait();
}

void Client::define(std::string_view name, const Definition& definition) {
  Operations::define(*this, name, definition).wait();
}

bool Client::undefine(std::string_view name) { return Operations::define(*this, name, std::nullopt).wait(); }

std::vector<DefinitionInfo> Client::definitions(std::string_view prefix) {
  return Operations::definitions(*this, prefix).wait();
}

void Client::renew_detached(std::string_view handle, std::optional<TimeSpan> ttl) {
  Operations::renew_detached(*this, handle, ttl).wait();
}

void Client::release_detached(std::string_view handle) { Operations::release_detached(*this, handle).wait(); }

bool Client::check(std::string_view name, std::uint64_t token) {
  return Operations::check(*this, name, token).wait();
}

Watch Client::watch(std::string_view name) { return Operations::watch(*this, name).wait(); }

std::vector<LockInfo> Client::list(std::string_view prefix) {
  return detail::sorted_by_name(Operations::list(*this, prefix).wait());
}

LockInfo Client::inspect(std::string_view name) { return Operations::inspect(*this, name).wait(); }

std::size_t Client::evict(std::string_view name) { return evict_and_report(name).affected; }

Intervention Client::evict_and_report(std::string_view name) { return Operations::evict(*this, name).wait(); }

Intervention Client::revoke(std::string_view name, const RevokeOptions& options) {
  return Operations::revoke(*this, name, options).wait();
}

void Client::pause(std::string_view prefix, std::string_view reason) {
  Operations::pause(*this, prefix, reason).wait();
}

bool Client::resume(std::string_view prefix) { return Operations::resume(*this, prefix).wait(); }

std::vector<PauseInfo> Client::pauses(std::string_view prefix) {
  return Operations::pauses(*this, prefix).wait();
}

// Each look walks the broker's whole table, so a large one gets longer rests.
void Client::drain(std::string_view prefix, const WaitOptions& options) {
  const Time give_up_at = options.timeout ? BootClock::now() + options.timeout->get() : never;
  for (;;) {
    const Time start = BootClock::now();
    if (Operations::is_drained(*this, prefix).wait()) return;
    const Time now = BootClock::now();
    if (now >= give_up_at)
      throw Error(ErrorCode::timeout, "something under " + quoted(prefix) + " is still held");
    const Duration rest =
        std::clamp<Duration>(10 * (now - start), std::chrono::milliseconds(100), std::chrono::seconds(2));
    if (!sleep_for(std::min(rest, give_up_at - now), options.cancel))
      throw Error(ErrorCode::cancelled, "cancelled while waiting for " + quoted(prefix) + " to drain");
  }
}

History Client::history(std::string_view prefix, const HistoryOptions& options) {
  return detail::merged(Operations::history(*this, prefix, options).wait());
}

std::vector<BrokerStatus> Client::status() { return Operations::status(*this).wait(); }

BrokerStatus Client::switchover() { return Operations::switchover(*this).wait(); }

BrokerStatus Client::force_promote() { return Operations::force_promote(*this).wait(); }

BrokerStatus Client::reconfigure(const std::optional<std::string>& arbiter) {
  return Operations::reconfigure(*this, arbiter).wait();
}

}  // namespace baton
