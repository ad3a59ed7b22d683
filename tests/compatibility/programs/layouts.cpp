// Prints what a compiled program assumes about each public type, as lines of "subject<TAB>fact".
#include <baton/baton.h>
#include <baton/testing.h>
#include <cxxabi.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <typeinfo>

// `frozen` has the structs that the library expects from a program that was compiled against 0.1.
#if __has_include("client/compatibility/structs_0_1.h")
#include "client/compatibility/structs_0_1.h"
namespace frozen = baton::release_0_1;
#else
namespace frozen = baton;
#endif

namespace layouts {

template <std::size_t size>
struct Text {
  constexpr Text(const char (&text)[size]) { std::copy_n(text, size, bytes); }
  char bytes[size]{};
};

template <class Type, class Owner>
int print_field(const char* owner, const char* name, Type Owner::*member) {
  char* type = abi::__cxa_demangle(typeid(Type).name(), nullptr, nullptr, nullptr);
  // A pointer to a data member is its offset.
  std::printf("%s\tat %3td: %s, %s\n", owner, std::bit_cast<std::ptrdiff_t>(member), name, type);
  std::free(type);
  return 0;
}

// An explicit instantiation may name a private member. Those matter too, since inline functions read them.
template <Text owner, Text name, auto member>
struct Field {
  static inline const int printed = print_field(owner.bytes, name.bytes, member);
};

template <Text name, class Type>
struct Size {
  static inline const int printed =
      std::printf("%s\tsize %zu, aligned to %zu\n", name.bytes, sizeof(Type), alignof(Type));
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FIXED_SIZE(Type) template struct Size<#Type, baton::Type>
#define FIXED_FIELD(Type, name) template struct Field<#Type, #name, &baton::Type::name>
#define FROZEN_SIZE(Type) template struct Size<#Type " of a 0.1 program", frozen::Type>
// Today's struct starts with the same fields, since new ones go last.
#define FROZEN_FIELD(Type, name) \
  FIXED_FIELD(Type, name);       \
  template struct Field<#Type " of a 0.1 program", #name, &frozen::Type::name>
#define PRINT_VALUE(Type, name) std::printf(#Type "\t" #name " = %d\n", static_cast<int>(baton::Type::name))
// NOLINTEND(bugprone-macro-parentheses)

FIXED_SIZE(Client);
FIXED_FIELD(Client, slot_);

FIXED_SIZE(Lock);
FIXED_FIELD(Lock, engine_);
FIXED_FIELD(Lock, id_);
FIXED_FIELD(Lock, name_);
FIXED_FIELD(Lock, token_);

FIXED_SIZE(Watch);
FIXED_FIELD(Watch, engine_);
FIXED_FIELD(Watch, id_);

FIXED_SIZE(Error);
FIXED_FIELD(Error, code_);

FIXED_SIZE(AcquireResult);
FIXED_FIELD(AcquireResult, value_);

FIXED_SIZE(TimeSpan);
FIXED_FIELD(TimeSpan, value_);

FIXED_SIZE(TestBroker);
FIXED_FIELD(TestBroker, parts_);
FIXED_FIELD(TestBroker, address_);
FIXED_FIELD(TestBroker, pid_);

FIXED_SIZE(DetachedHold);
FIXED_FIELD(DetachedHold, handle);
FIXED_FIELD(DetachedHold, token);

FROZEN_SIZE(ClientOptions);
FROZEN_FIELD(ClientOptions, brokers);
FROZEN_FIELD(ClientOptions, majority);
FROZEN_FIELD(ClientOptions, session_timeout);
FROZEN_FIELD(ClientOptions, connect_timeout);
FROZEN_FIELD(ClientOptions, label);
FROZEN_FIELD(ClientOptions, release_on_disconnect);
FROZEN_FIELD(ClientOptions, key);
FROZEN_FIELD(ClientOptions, broker_keys);

FROZEN_SIZE(AcquireOptions);
FROZEN_FIELD(AcquireOptions, mode);
FROZEN_FIELD(AcquireOptions, limit);
FROZEN_FIELD(AcquireOptions, timeout);
FROZEN_FIELD(AcquireOptions, poll);
FROZEN_FIELD(AcquireOptions, jitter);
FROZEN_FIELD(AcquireOptions, ttl);
FROZEN_FIELD(AcquireOptions, min_hold);
FROZEN_FIELD(AcquireOptions, value);
FROZEN_FIELD(AcquireOptions, owner);
FROZEN_FIELD(AcquireOptions, cancel);

FROZEN_SIZE(WaitOptions);
FROZEN_FIELD(WaitOptions, timeout);
FROZEN_FIELD(WaitOptions, cancel);

FROZEN_SIZE(TestBrokerOptions);
FROZEN_FIELD(TestBrokerOptions, program);
FROZEN_FIELD(TestBrokerOptions, arguments);

FROZEN_SIZE(HolderInfo);
FROZEN_FIELD(HolderInfo, label);
FROZEN_FIELD(HolderInfo, session);
FROZEN_FIELD(HolderInfo, token);
FROZEN_FIELD(HolderInfo, held);
FROZEN_FIELD(HolderInfo, ttl_left);
FROZEN_FIELD(HolderInfo, mode);
FROZEN_FIELD(HolderInfo, limit);
FROZEN_FIELD(HolderInfo, value);

FROZEN_SIZE(WaiterInfo);
FROZEN_FIELD(WaiterInfo, label);
FROZEN_FIELD(WaiterInfo, session);
FROZEN_FIELD(WaiterInfo, waited);
FROZEN_FIELD(WaiterInfo, connected);
FROZEN_FIELD(WaiterInfo, mode);
FROZEN_FIELD(WaiterInfo, limit);

FROZEN_SIZE(LockInfo);
FROZEN_FIELD(LockInfo, name);
FROZEN_FIELD(LockInfo, holders);
FROZEN_FIELD(LockInfo, waiters);

FROZEN_SIZE(BrokerStatus);
FROZEN_FIELD(BrokerStatus, address);
FROZEN_FIELD(BrokerStatus, role);
FROZEN_FIELD(BrokerStatus, epoch);
FROZEN_FIELD(BrokerStatus, in_sync);
FROZEN_FIELD(BrokerStatus, version);
FROZEN_FIELD(BrokerStatus, sessions);
FROZEN_FIELD(BrokerStatus, holds);
FROZEN_FIELD(BrokerStatus, waits);
FROZEN_FIELD(BrokerStatus, notes);

FIXED_SIZE(ErrorCode);
FIXED_SIZE(Mode);
FIXED_SIZE(Role);

}  // namespace layouts

int main() {
  PRINT_VALUE(ErrorCode, invalid_argument);
  PRINT_VALUE(ErrorCode, unavailable);
  PRINT_VALUE(ErrorCode, busy);
  PRINT_VALUE(ErrorCode, timeout);
  PRINT_VALUE(ErrorCode, cancelled);
  PRINT_VALUE(ErrorCode, lost);
  PRINT_VALUE(ErrorCode, closed);
  PRINT_VALUE(ErrorCode, limit_exceeded);
  PRINT_VALUE(ErrorCode, storage);
  PRINT_VALUE(ErrorCode, protocol);
  PRINT_VALUE(ErrorCode, deadlock);
  PRINT_VALUE(ErrorCode, no_majority);
  PRINT_VALUE(ErrorCode, not_permitted);
  PRINT_VALUE(Mode, exclusive);
  PRINT_VALUE(Mode, shared);
  PRINT_VALUE(Role, unreachable);
  PRINT_VALUE(Role, primary);
  PRINT_VALUE(Role, standby);
  return 0;
}
