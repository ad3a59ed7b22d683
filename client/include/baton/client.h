#pragma once

#include <baton/export.h>
#include <baton/info.h>
#include <baton/lock.h>
#include <baton/options.h>
#include <baton/oversight.h>
#include <baton/watch.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace baton {

namespace detail {
class EngineSlot;
struct Operations;
}  // namespace detail

// One session with one group of brokers. Thread-safe. It sends heartbeats from a thread of its own,
// reconnects by itself, and opens a new session if it loses one. In a forked child it starts afresh, with
// no holds. Failures throw baton::Error.
//
// A name is 1 to 1,024 bytes, compared exactly. Waiters are served by priority, then in arrival order. An
// owner that acquires a name it already holds re-enters it: the token stays, the TTL restarts but never
// shrinks, and the hold lasts until every such Lock is released. Threads that share a Client exclude each
// other. If owners come to wait for each other in a circle, one of them gets ErrorCode::deadlock within a
// second, except in majority mode.
class BATON_API Client {
 public:
  // Checks the options and returns at once. The session opens with the first call that needs it.
  explicit Client(ClientOptions options = {});
  Client(Client&& other) noexcept;
  Client& operator=(Client&& other) noexcept;
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  // Calls in progress fail with ErrorCode::closed, Locks that remain are lost, and the session ends.
  // Waits for a callback that is running, and at most half a second for the broker.
  ~Client();

  // Opens the session now, and returns the number that listings show for it, or 0 in majority mode.
  std::uint64_t connect();

  // Sleeps until the lock is granted.
  Lock acquire(std::string_view name, const AcquireOptions& options = {});

  // Empty if the lock is held or waited for. Ignores `timeout` and `poll`.
  [[nodiscard]] std::optional<Lock> try_acquire(std::string_view name, const AcquireOptions& options = {});

  // Takes all the names or none, and returns their Locks in the order given. It has one place in all their
  // queues, so it is fair, and cannot deadlock with another whatever the order. Up to 128 names.
  // Throws ErrorCode::lost if a name that it re-entered is lost while it waits for the others.
  [[nodiscard]] std::vector<Lock> acquire_all(const std::vector<std::string>& names,
                                              const AcquireOptions& options = {});

  // Returns at once, and calls `done` exactly once, with any error too. Callbacks run one at a time on a
  // library thread. They may use the Client, and must not throw. One that blocks delays the other
  // callbacks, but never the heartbeat. Once one has seen ErrorCode::closed, it must not try again.
  void acquire_async(std::string_view name, const AcquireOptions& options,
                     std::function<void(AcquireResult)> done);

  // Detached holds outlive this Client. `options.ttl` is required, and there is no re-entry. Renewing or
  // releasing one that has ended throws ErrorCode::lost.
  [[nodiscard]] DetachedHold acquire_detached(std::string_view name, const AcquireOptions& options);
  void renew_detached(std::string_view handle, std::optional<TimeSpan> ttl = std::nullopt);
  void release_detached(std::string_view handle);
  // As acquire_detached(), and says which slots the hold has.
  [[nodiscard]] DetachedPermits acquire_detached_permits(std::string_view name,
                                                         const AcquireOptions& options);
  // Moves a detached hold into this session, with its token and slots. It loses its TTL and its handle.
  [[nodiscard]] Lock adopt(std::string_view handle);

  // Runs `job` under the lock and marks it done, unless `options.once` or `options.once_per` has already
  // succeeded. Returns whether it ran. If `job` throws, nothing is marked, and another may try.
  bool once(std::string_view name, const AcquireOptions& options, const std::function<void(Lock&)>& job);

  // Sleeps until its turn under the name's rate, or `options.rate`, and holds nothing. The other options that
  // apply are `priority` and those that end the wait.
  void throttle(std::string_view name, const AcquireOptions& options = {});

  // Replaces the name's definition, even while it is in use. Holders keep what they have.
  void define(std::string_view name, const Definition& definition);
  // Returns whether it was defined.
  bool undefine(std::string_view name);
  // Sorted by name.
  [[nodiscard]] std::vector<DefinitionInfo> definitions(std::string_view prefix = {});

  // Follows who holds `name`, as for finding a leader.
  [[nodiscard]] Watch watch(std::string_view name);

  // Asks the broker whether `token` holds `name` now.
  [[nodiscard]] bool check(std::string_view name, std::uint64_t token);

  // The locks that are held or waited for, sorted by name. Each is exact, but not all at one instant.
  [[nodiscard]] std::vector<LockInfo> list(std::string_view prefix = {});
  [[nodiscard]] LockInfo inspect(std::string_view name);

  // One entry for each broker, in the order given. One that does not answer is Role::unreachable.
  [[nodiscard]] std::vector<BrokerStatus> status();

  // Evicts the sessions that hold `name`, and returns how many holders there were. Their holds, on any
  // name, pass on when they release them or their leases end. A detached hold can no longer be renewed.
  std::size_t evict(std::string_view name);
  // The same, and says what becomes of each hold.
  Intervention evict_and_report(std::string_view name);

  // Ends the chosen holds or waits, and leaves the rest of their sessions alone. A hold passes on when it is
  // released, or else once both its grace and its session's present lease have ended.
  Intervention revoke(std::string_view name, const RevokeOptions& options = {});

  // Nothing whose name has the prefix is granted until resume(). Holders keep their locks, and waiters their
  // places. An empty prefix pauses every name.
  void pause(std::string_view prefix, std::string_view reason = {});
  // Returns whether exactly this prefix was paused.
  bool resume(std::string_view prefix);
  // Those that affect any name with the prefix, in order.
  [[nodiscard]] std::vector<PauseInfo> pauses(std::string_view prefix = {});
  // Sleeps until nothing under a paused prefix is held. Throws ErrorCode::busy if it is resumed first.
  void drain(std::string_view prefix, const WaitOptions& options = {});

  // The holds that have ended, and what operators did, merged from every broker that answers.
  [[nodiscard]] History history(std::string_view prefix = {}, const HistoryOptions& options = {});

  // Makes an in-sync standby primary, and returns the new primary. Holds and waits carry on.
  BrokerStatus switchover();

  // For a group that has no primary and cannot get one: makes the broker with the newest data primary,
  // and returns it. It grants nothing until every lease has run out. This can give up mutual exclusion and
  // rising tokens: read docs/failover.md first.
  BrokerStatus force_promote();

  // Gives a running group another arbiter, written as for batond's --arbiter, and returns the primary. With
  // none, the primary carries on as a lone broker. Holds and waits carry on.
  BrokerStatus reconfigure(const std::optional<std::string>& arbiter);

 private:
  friend struct detail::Operations;
  std::unique_ptr<detail::EngineSlot> slot_;
};

}  // namespace baton
