#pragma once

#include <baton/error.h>
#include <baton/export.h>
#include <baton/options.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace baton {

namespace detail {
class Engine;
struct Operations;
}  // namespace detail

// A hold that belongs to no session, and lasts until its TTL or a release by its handle.
struct DetachedHold {
  std::string handle;  // "<token>-<secret>". Whoever knows it can renew, release or adopt the hold.
  std::uint64_t token = 0;
};

struct DetachedPermits {
  DetachedHold hold;
  std::vector<std::string> slots;
};

// One hold on one name, released by the destructor. Any thread may use or release it, and all but
// moving and destroying may be done from several at once. In a forked child it holds nothing, and
// dropping it leaves the parent's hold alone.
class [[nodiscard]] BATON_API Lock {
 public:
  Lock() = default;
  Lock(Lock&& other) noexcept;
  Lock& operator=(Lock&& other) noexcept;
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  // Releases without waiting for the broker.
  ~Lock();

  [[nodiscard]] const std::string& name() const noexcept { return name_; }

  // Greater than the token of every earlier conflicting hold on this name, and below 2^53. Give it to
  // the resource, which should refuse a token lower than the greatest that it has seen.
  [[nodiscard]] std::uint64_t token() const noexcept { return token_; }

  // Which of its pool's numbers or items a hold of permits has. No other live hold has any of them. It is
  // empty for any other hold, and after the release.
  [[nodiscard]] std::vector<std::string> slots() const;

  // Compares the lease with the clock, and asks no broker. Once false, it stays false.
  [[nodiscard]] bool held() const;

  // How long nobody else can be granted the lock even if no broker answers again. Zero if not held.
  // In majority mode a later answer can name an earlier moment, when the hold has lost a vote.
  [[nodiscard]] std::chrono::microseconds remaining() const;

  // Stopped when the hold is lost, and not when it is released. Callbacks on it run on a library
  // thread that does nothing else.
  [[nodiscard]] std::stop_token lost() const;

  // Whether it was lost to a newer claim, which is waiting for its release.
  [[nodiscard]] bool preempted() const;

  // Whether it was lost because an operator revoked it.
  [[nodiscard]] bool revoked() const;
  // How long a revoked hold still keeps others out, so that its work can stop. Release it when that is done.
  [[nodiscard]] std::chrono::microseconds grace() const;

  // Makes the hold end `ttl` from now, or without one, its last TTL from now. Throws ErrorCode::lost
  // if it has already ended. While the hold is re-entered, this never shortens its TTL or gives it one.
  void renew(std::optional<TimeSpan> ttl = std::nullopt);

  // Releases and waits for the broker's word. Throws ErrorCode::lost if the hold had been lost, since
  // the work that it guarded may have overlapped another's. Thrown or not, the hold is given up, and
  // further calls do nothing.
  void release();

  // For a hold with `once` or `once_per`: records that its job has succeeded, and returns when that is
  // stored. Call it before the release. If it throws, the job may run again.
  void mark_done();

  // Hands the hold over to a new handle, for `ttl`, without freeing the lock. This Lock then holds nothing.
  [[nodiscard]] DetachedHold detach(TimeSpan ttl);

  // Changing the mode, and waiting on a condition, need the hold's only Lock: not one of several re-entries.
  // These five throw ErrorCode::lost if the hold has ended.

  // Lets readers in, and keeps the token.
  void downgrade();

  // Makes a shared hold exclusive, with a new token, if it is the only one. It never waits: if it returns
  // false, the hold is still shared. To wait, release it and acquire again.
  [[nodiscard]] bool try_upgrade();

  // Releases, sleeps until notified, and acquires again with a new token. It may also wake without a
  // notify, so test your condition in a loop. Returns false after the timeout or a cancel, but either way
  // only once it has the lock again. If the new wait fails, as in a deadlock, the lock is not held.
  // Conditions belong to the lock's name.
  bool wait(std::string_view condition, const WaitOptions& options = {});

  // Wakes the longest sleeper, or all of them. They get the lock in their turn.
  void notify_one(std::string_view condition);
  void notify_all(std::string_view condition);

 private:
  friend struct detail::Operations;
  BATON_HIDDEN Lock(std::shared_ptr<detail::Engine> engine, std::uint64_t id, std::string name,
                    std::uint64_t token);

  std::shared_ptr<detail::Engine> engine_;
  std::atomic<std::uint64_t> id_ = 0;
  std::string name_;
  std::atomic<std::uint64_t> token_ = 0;
};

// How an async acquire ended. Dropping it releases the lock.
class AcquireResult {
 public:
  explicit AcquireResult(Lock lock) : value_(std::move(lock)) {}
  explicit AcquireResult(Error error) : value_(std::move(error)) {}

  explicit operator bool() const noexcept { return error() == nullptr; }

  // Null if the lock was granted.
  [[nodiscard]] const Error* error() const noexcept { return std::get_if<Error>(&value_); }

  // Moves the lock out, or throws the error.
  Lock take() {
    if (const Error* failure = error()) throw Error(*failure);
    return std::move(std::get<Lock>(value_));
  }

 private:
  std::variant<Lock, Error> value_;
};

}  // namespace baton
