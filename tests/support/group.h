#pragma once

#include <baton/baton.h>

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/arbiters.h"
#include "tests/support/keys.h"

namespace baton::test {

using Flags = std::map<std::string, std::string>;

// One batond of a Group.
class Member final : public Daemon {
 public:
  // `access` has the keys that status() needs.
  explicit Member(bool ipc = false, ClientOptions access = {})
      : Daemon({.ipc = ipc}), access_(std::move(access)) {}

  // All but --listen and --data. A change counts from the next start.
  Flags& flags() { return flags_; }
  [[nodiscard]] std::vector<std::string> command() const override;

  // Unreachable at once if it is stopped or frozen.
  [[nodiscard]] BrokerStatus status() const;
  [[nodiscard]] std::string notes() const;  // One a line.
  void await_note(const std::string& text) const;

 private:
  Flags flags_;
  ClientOptions access_;
};

struct GroupOptions {
  std::size_t size = 2;  // A group of one is a lone broker, with no arbiter.
  bool sync = true;
  ArbiterKind arbiter = ArbiterKind::witness;
  Flags flags = {};  // For every member.
  bool ipc = false;
  bool start = true;
  bool keyed = false;  // With a witness, or alone.
};

// Real brokers that back each other up, and their arbiter. Whatever waits, throws if it has to give up.
class Group {
 public:
  explicit Group(const GroupOptions& options = {});

  void start();  // Starts every member, then await_in_sync().

  Member& operator[](std::size_t index) { return members_.at(index); }
  std::deque<Member>& members() { return members_; }
  ArbiterServer& arbiter();
  [[nodiscard]] std::unique_ptr<Witness> start_witness() const;  // With the group's keys, if it has any.

  // These wait until it is so among the members that are awake.
  Member& primary();     // Exactly one is primary.
  Member& standby();     // The first of the others, after await_in_sync().
  void await_in_sync();  // All others are in sync, in the primary's epoch.

  [[nodiscard]] std::string addresses() const;  // As --broker takes them.

  // The same options, with an administrator's keys if the group has keys.
  [[nodiscard]] ClientOptions with_keys(ClientOptions options) const;

  // A new client of this group, whatever `options.brokers` says.
  [[nodiscard]] Client client(ClientOptions options = {}) const;

  // The command line that runs `baton` against this group.
  [[nodiscard]] std::vector<std::string> baton(std::vector<std::string> words) const;

  // The primary's own view, asked through a client that takes no locks.
  [[nodiscard]] LockInfo inspect(const std::string& name) const;
  void await_holders(const std::string& name, std::size_t count) const;
  void await_waiters(const std::string& name, std::size_t count) const;  // Counts the connected ones.

 private:
  [[nodiscard]] std::string addresses_without(const Member* left_out) const;

  std::unique_ptr<Keys> keys_;
  std::unique_ptr<ArbiterServer> arbiter_;
  std::deque<Member> members_;
  mutable std::optional<Client> observer_;
};

}  // namespace baton::test
