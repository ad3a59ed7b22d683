// What brokers report about locks and about themselves.
#pragma once

#include <baton/options.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace baton {

// Labels and names are their senders' bytes: escape them before you show them.
struct HolderInfo {
  std::string label;
  std::uint64_t session = 0;  // 0 for a detached hold.
  std::uint64_t token = 0;
  std::chrono::milliseconds held{};
  std::optional<std::chrono::milliseconds> ttl_left;
  Mode mode = Mode::exclusive;
  std::optional<std::uint32_t> limit;  // Of a semaphore.
  std::string value;
};

struct WaiterInfo {
  std::string label;
  std::uint64_t session = 0;
  std::chrono::milliseconds waited{};
  bool connected = true;  // A disconnected waiter is passed over until it is back.
  Mode mode = Mode::exclusive;
  std::optional<std::uint32_t> limit;
};

struct LockInfo {
  std::string name;
  std::vector<HolderInfo> holders;
  std::vector<WaiterInfo> waiters;  // In queue order.
};

enum class Role { unreachable, primary, standby };

struct BrokerStatus {
  std::string address;  // As given in ClientOptions.
  Role role = Role::unreachable;
  std::uint64_t epoch = 0;
  bool in_sync = false;  // True of a standby that may take over now.
  std::string version;
  std::uint64_t sessions = 0;
  std::uint64_t holds = 0;
  std::uint64_t waits = 0;
  std::vector<std::string> notes;  // What is wrong or unusual, and what it needs. Safe to print.
};

}  // namespace baton
