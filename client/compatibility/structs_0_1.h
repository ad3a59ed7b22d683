// The structs that may grow, as a program that was compiled against release 0.1 lays them out. Never edit
// them.
#pragma once

#include <baton/info.h>
#include <baton/options.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace baton::release_0_1 {

struct ClientOptions {
  std::vector<std::string> brokers;
  std::vector<std::string> majority;
  TimeSpan session_timeout;
  TimeSpan connect_timeout;
  std::string label;
  bool release_on_disconnect;
  std::string key;
  std::vector<std::string> broker_keys;
};

struct AcquireOptions {
  Mode mode;
  std::optional<std::uint32_t> limit;
  std::optional<TimeSpan> timeout;
  std::optional<TimeSpan> poll;
  double jitter;
  std::optional<TimeSpan> ttl;
  std::optional<TimeSpan> min_hold;
  std::string value;
  std::string owner;
  std::stop_token cancel;
};

struct WaitOptions {
  std::optional<TimeSpan> timeout;
  std::stop_token cancel;
};

struct TestBrokerOptions {
  std::string program;
  std::vector<std::string> arguments;
};

struct HolderInfo {
  std::string label;
  std::uint64_t session;
  std::uint64_t token;
  std::chrono::milliseconds held;
  std::optional<std::chrono::milliseconds> ttl_left;
  Mode mode;
  std::optional<std::uint32_t> limit;
  std::string value;
};

struct WaiterInfo {
  std::string label;
  std::uint64_t session;
  std::chrono::milliseconds waited;
  bool connected;
  Mode mode;
  std::optional<std::uint32_t> limit;
};

struct LockInfo {
  std::string name;
  std::vector<HolderInfo> holders;
  std::vector<WaiterInfo> waiters;
};

struct BrokerStatus {
  std::string address;
  Role role;
  std::uint64_t epoch;
  bool in_sync;
  std::string version;
  std::uint64_t sessions;
  std::uint64_t holds;
  std::uint64_t waits;
  std::vector<std::string> notes;
};

}  // namespace baton::release_0_1
