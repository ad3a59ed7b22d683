// What brokers report about locks.
#pragma once

#include <baton/options.h>
#include <baton/status.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace baton {

// What a hold or a wait asked for, as in AcquireOptions.
struct JobInfo {
  std::optional<std::uint32_t> permits = {};
  int priority = 0;
  std::optional<Rate> rate = {};
  bool supersede = false;
  bool preempt = false;
  std::optional<std::string> once = {};
  bool throttle = false;  // It waits for a turn, and will hold nothing.
  bool adopted = false;
};

// What is wrong with a hold.
struct Trouble {
  bool revoked = false;
  bool evicted = false;
  bool disconnected = false;
  std::optional<std::chrono::milliseconds> silent = {};  // For how long, though its connection is open.
  std::chrono::milliseconds passes_on{};  // In how long, unless it is released or its client comes back.
};

struct PauseInfo {
  std::string prefix;
  std::string reason;
  std::string label;  // Of the client that made it.
  std::string key;
  std::chrono::milliseconds age{};
};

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
  std::vector<std::string> slots = {};
  bool preempted = false;  // It has been told to stop.
  JobInfo job = {};
  std::optional<Trouble> trouble = {};  // A watch leaves this out.
};

struct WaiterInfo {
  std::string label;
  std::uint64_t session = 0;
  std::chrono::milliseconds waited{};
  bool connected = true;  // A disconnected waiter is passed over until it is back.
  Mode mode = Mode::exclusive;
  std::optional<std::uint32_t> limit;

  // For a waiter that has a ClientOptions::parent: the names whose holders lead back to it, starting with the
  // one that it waits for. Empty if there is no such cycle.
  std::vector<std::string> cycle = {};
  JobInfo job = {};
};

struct LockInfo {
  std::string name;
  std::vector<HolderInfo> holders;
  std::vector<WaiterInfo> waiters;  // In queue order.
  std::optional<Definition> definition = {};
  // For how long a rate holds back the first waiter.
  std::optional<std::chrono::milliseconds> next_turn = {};
  std::optional<PauseInfo> pause = {};
};

struct DefinitionInfo {
  std::string name;
  Definition definition;
};

}  // namespace baton
