#pragma once

#include <baton/client.h>

#include "client/runtime/operation.h"
#include "client/src/recollections.h"

namespace baton::detail {

// Every call that waits for a broker. The blocking and async methods of the public classes, and the Python
// package, all go through these. A Lock or a Watch must outlive its operation, but a Client need not.
struct Operations {
  // In acquiring.cpp. Only an acquire that is `by_thread` takes the calling thread as its default owner.
  static Operation<Lock> acquire(Client& client, std::string_view name, const AcquireOptions& options,
                                 bool by_thread);
  static Operation<std::optional<Lock>> try_acquire(Client& client, std::string_view name,
                                                    const AcquireOptions& options);
  static Operation<std::vector<Lock>> acquire_all(Client& client, std::vector<std::string> names,
                                                  const AcquireOptions& options);
  static Operation<DetachedPermits> acquire_detached(Client& client, std::string_view name,
                                                     const AcquireOptions& options);
  static Operation<Nothing> renew_detached(Client& client, std::string_view handle,
                                           std::optional<TimeSpan> ttl);
  static Operation<Nothing> release_detached(Client& client, std::string_view handle);

  // In jobs.cpp. Without a definition, define() undefines. It gives whether the name had one.
  static Operation<Nothing> throttle(Client& client, std::string_view name, const AcquireOptions& options);
  static Operation<Lock> adopt(Client& client, std::string_view handle);
  static Operation<DetachedHold> detach(Lock& lock, TimeSpan ttl);
  static Operation<Nothing> mark_done(Lock& lock);
  static Operation<bool> define(Client& client, std::string_view name,
                                const std::optional<Definition>& definition);
  static Operation<std::vector<DefinitionInfo>> definitions(Client& client, std::string_view prefix);

  // In lock.cpp.
  static Operation<Nothing> renew(Lock& lock, std::optional<TimeSpan> ttl);
  static Operation<Nothing> release(Lock& lock);
  static void release_unconfirmed(const Lock& lock);
  static Operation<Nothing> downgrade(Lock& lock);
  static Operation<bool> try_upgrade(Lock& lock);
  static Operation<bool> wait(Lock& lock, std::string_view condition, const WaitOptions& options);
  static Operation<Nothing> notify(Lock& lock, std::string_view condition, bool all);

  // In watch.cpp.
  static Operation<Watch> watch(Client& client, std::string_view name);
  static Operation<std::optional<std::vector<HolderInfo>>> next(Watch& watch, const WaitOptions& options);

  // In queries.cpp.
  static Operation<std::uint64_t> connect(Client& client);
  static Operation<bool> check(Client& client, std::string_view name, std::uint64_t token);
  static Operation<std::vector<LockInfo>> list(Client& client, std::string_view prefix);
  static Operation<LockInfo> inspect(Client& client, std::string_view name);

  // In interventions.cpp. is_drained() looks once.
  static Operation<Intervention> evict(Client& client, std::string_view name);
  static Operation<Intervention> revoke(Client& client, std::string_view name, const RevokeOptions& options);
  static Operation<Nothing> pause(Client& client, std::string_view prefix, std::string_view reason);
  static Operation<bool> resume(Client& client, std::string_view prefix);
  static Operation<std::vector<PauseInfo>> pauses(Client& client, std::string_view prefix);
  static Operation<bool> is_drained(Client& client, std::string_view prefix);

  // In history.cpp. Merging takes long, so it is left to the caller.
  static Operation<Recollections> history(Client& client, std::string_view prefix,
                                          const HistoryOptions& options);

  // In brokers.cpp.
  static Operation<std::vector<BrokerStatus>> status(Client& client);
  static Operation<BrokerStatus> switchover(Client& client);
  static Operation<BrokerStatus> force_promote(Client& client);
  static Operation<BrokerStatus> reconfigure(Client& client, const std::optional<std::string>& arbiter);

  // Throws ErrorCode::closed for a Client that was moved from.
  static std::shared_ptr<Engine> engine_of(Client& client);

 private:
  // Throws ErrorCode::lost unless the lock is held.
  static std::shared_ptr<Engine> engine_of(const Lock& lock);
};

// Operations::list leaves this to its caller, since sorting a long list with the mutex would delay
// heartbeats.
std::vector<LockInfo> sorted_by_name(std::vector<LockInfo> locks);

// Releases a detached hold that nobody has been told of, and does not wait for the broker.
void give_back(Engine& engine, const DetachedHold& hold);

}  // namespace baton::detail
