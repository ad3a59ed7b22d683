// What a program that was linked against release 0.1 calls in place of each function that takes or returns a
// struct that may grow. Each converts between that release's structs and today's, and calls today's function.
#include <baton/baton.h>
#include <baton/testing.h>

#include <new>
#include <utility>

#include "client/compatibility/structs_0_1.h"

namespace baton::release_0_1 {
namespace {

// The fields that 0.1 lacks get their defaults, which must therefore behave as 0.1 did.

baton::ClientOptions to_current(const ClientOptions& old) {
  return {.brokers = old.brokers,
          .majority = old.majority,
          .session_timeout = old.session_timeout,
          .connect_timeout = old.connect_timeout,
          .label = old.label,
          .release_on_disconnect = old.release_on_disconnect,
          .key = old.key,
          .broker_keys = old.broker_keys};
}

baton::AcquireOptions to_current(const AcquireOptions& old) {
  return {.mode = old.mode,
          .limit = old.limit,
          .timeout = old.timeout,
          .poll = old.poll,
          .jitter = old.jitter,
          .ttl = old.ttl,
          .min_hold = old.min_hold,
          .value = old.value,
          .owner = old.owner,
          .cancel = old.cancel};
}

baton::WaitOptions to_current(const WaitOptions& old) {
  return {.timeout = old.timeout, .cancel = old.cancel};
}

baton::TestBrokerOptions to_current(const TestBrokerOptions& old) {
  return {.program = old.program, .arguments = old.arguments};
}

HolderInfo to_old(baton::HolderInfo holder) {
  return {.label = std::move(holder.label),
          .session = holder.session,
          .token = holder.token,
          .held = holder.held,
          .ttl_left = holder.ttl_left,
          .mode = holder.mode,
          .limit = holder.limit,
          .value = std::move(holder.value)};
}

WaiterInfo to_old(baton::WaiterInfo waiter) {
  return {.label = std::move(waiter.label),
          .session = waiter.session,
          .waited = waiter.waited,
          .connected = waiter.connected,
          .mode = waiter.mode,
          .limit = waiter.limit};
}

BrokerStatus to_old(baton::BrokerStatus status) {
  return {.address = std::move(status.address),
          .role = status.role,
          .epoch = status.epoch,
          .in_sync = status.in_sync,
          .version = std::move(status.version),
          .sessions = status.sessions,
          .holds = status.holds,
          .waits = status.waits,
          .notes = std::move(status.notes)};
}

LockInfo to_old(baton::LockInfo lock);

template <class Current>
auto each_to_old(std::vector<Current> items) {
  std::vector<decltype(to_old(std::declval<Current>()))> converted;
  converted.reserve(items.size());
  for (Current& item : items) converted.push_back(to_old(std::move(item)));
  return converted;
}

LockInfo to_old(baton::LockInfo lock) {
  return {.name = std::move(lock.name),
          .holders = each_to_old(std::move(lock.holders)),
          .waiters = each_to_old(std::move(lock.waiters))};
}

}  // namespace

// Defines a function, and exports it as version BATON_0 of the symbol `mangled`. A member function is called
// like a free one whose first argument is the object.
#define BATON_OLD_FUNCTION(mangled, Result, name, parameters) \
  asm(".symver baton_0_1_" #name ", " mangled "@BATON_0");    \
  BATON_API Result name parameters asm("baton_0_1_" #name);   \
  Result name parameters

#define BATON_MANGLED_VIEW "St17basic_string_viewIcSt11char_traitsIcEE"

// A constructor has two symbols: one for a whole object, and one for a base class. Client's takes its options
// by value, which for such a struct means the address of a copy that the caller destroys.
BATON_OLD_FUNCTION("_ZN5baton6ClientC1ENS_13ClientOptionsE", void, construct_client,
                   (void* place, const ClientOptions& options)) {
  new (place) Client(to_current(options));
}

BATON_OLD_FUNCTION("_ZN5baton6ClientC2ENS_13ClientOptionsE", void, construct_base_client,
                   (void* place, const ClientOptions& options)) {
  new (place) Client(to_current(options));
}

BATON_OLD_FUNCTION("_ZN5baton10TestBrokerC1ERKNS_17TestBrokerOptionsE", void, construct_test_broker,
                   (void* place, const TestBrokerOptions& options)) {
  new (place) TestBroker(to_current(options));
}

BATON_OLD_FUNCTION("_ZN5baton10TestBrokerC2ERKNS_17TestBrokerOptionsE", void, construct_base_test_broker,
                   (void* place, const TestBrokerOptions& options)) {
  new (place) TestBroker(to_current(options));
}

BATON_OLD_FUNCTION("_ZN5baton6Client7acquireE" BATON_MANGLED_VIEW "RKNS_14AcquireOptionsE", Lock, acquire,
                   (Client & client, std::string_view name, const AcquireOptions& options)) {
  return client.acquire(name, to_current(options));
}

BATON_OLD_FUNCTION("_ZN5baton6Client11try_acquireE" BATON_MANGLED_VIEW "RKNS_14AcquireOptionsE",
                   std::optional<Lock>, try_acquire,
                   (Client & client, std::string_view name, const AcquireOptions& options)) {
  return client.try_acquire(name, to_current(options));
}

BATON_OLD_FUNCTION(
    "_ZN5baton6Client11acquire_allERKSt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
    "SaIS7_EERKNS_14AcquireOptionsE",
    std::vector<Lock>, acquire_all,
    (Client & client, const std::vector<std::string>& names, const AcquireOptions& options)) {
  return client.acquire_all(names, to_current(options));
}

BATON_OLD_FUNCTION("_ZN5baton6Client13acquire_asyncE" BATON_MANGLED_VIEW
                   "RKNS_14AcquireOptionsESt8functionIFvNS_13AcquireResultEEE",
                   void, acquire_async,
                   (Client & client, std::string_view name, const AcquireOptions& options,
                    std::function<void(AcquireResult)> done)) {
  client.acquire_async(name, to_current(options), std::move(done));
}

BATON_OLD_FUNCTION("_ZN5baton6Client16acquire_detachedE" BATON_MANGLED_VIEW "RKNS_14AcquireOptionsE",
                   DetachedHold, acquire_detached,
                   (Client & client, std::string_view name, const AcquireOptions& options)) {
  return client.acquire_detached(name, to_current(options));
}

BATON_OLD_FUNCTION("_ZN5baton6Client4listE" BATON_MANGLED_VIEW, std::vector<LockInfo>, list,
                   (Client & client, std::string_view prefix)) {
  return each_to_old(client.list(prefix));
}

BATON_OLD_FUNCTION("_ZN5baton6Client7inspectE" BATON_MANGLED_VIEW, LockInfo, inspect,
                   (Client & client, std::string_view name)) {
  return to_old(client.inspect(name));
}

BATON_OLD_FUNCTION("_ZN5baton6Client6statusEv", std::vector<BrokerStatus>, status, (Client & client)) {
  return each_to_old(client.status());
}

BATON_OLD_FUNCTION("_ZN5baton6Client10switchoverEv", BrokerStatus, switchover, (Client & client)) {
  return to_old(client.switchover());
}

BATON_OLD_FUNCTION("_ZN5baton6Client13force_promoteEv", BrokerStatus, force_promote, (Client & client)) {
  return to_old(client.force_promote());
}

BATON_OLD_FUNCTION("_ZN5baton4Lock4waitE" BATON_MANGLED_VIEW "RKNS_11WaitOptionsE", bool, wait,
                   (Lock & lock, std::string_view condition, const WaitOptions& options)) {
  return lock.wait(condition, to_current(options));
}

BATON_OLD_FUNCTION("_ZN5baton5Watch4nextERKNS_11WaitOptionsE", std::optional<std::vector<HolderInfo>>, next,
                   (Watch & watch, const WaitOptions& options)) {
  auto holders = watch.next(to_current(options));
  if (!holders) return std::nullopt;
  return each_to_old(std::move(*holders));
}

}  // namespace baton::release_0_1
