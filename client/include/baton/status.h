// What brokers report about themselves.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace baton {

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
  std::uint64_t group = 0;         // The same for all members of one group, or 0 while a broker has no data.

  // What force_promote() would lose. Only the broker that it would choose has this, and only while its group
  // has no primary. Safe to print.
  std::string promotion_discards{};
};

}  // namespace baton
