#include "tests/support/group.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tests/support/programs.h"

namespace baton::test {

std::vector<std::string> Member::command() const {
  std::vector<std::string> argv = {program("batond"), "--listen", address(), "--data", data()};
  for (const auto& [flag, value] : flags_) argv.insert(argv.end(), {flag, value});
  return argv;
}

BrokerStatus Member::status() const {
  if (!is_awake()) return {.address = address()};
  ClientOptions options = access_;
  options.brokers = {address()};
  return Client(options).status().at(0);
}

std::string Member::notes() const {
  std::string lines;
  for (const std::string& note : status().notes) lines += note + "\n";
  return lines;
}

void Member::await_note(const std::string& text) const {
  await(address() + " to note: " + text, [&] { return notes().find(text) != std::string::npos; });
}

Group::Group(const GroupOptions& options) : keys_(options.keyed ? std::make_unique<Keys>() : nullptr) {
  const std::string config = keys_ ? keys_->file("broker", ".toml") : "";
  if (keys_) {
    write_file(config, "key = '" + keys_->file("broker", ".key") + "'\n" + keys_->entry("broker", "broker") +
                           keys_->entry("admin", "admin"));
  }
  if (options.size > 1) arbiter_ = keys_ ? start_witness() : start_arbiter(options.arbiter);
  while (members_.size() < options.size) members_.emplace_back(options.ipc, with_keys({}));
  for (Member& member : members_) {
    member.flags() = options.flags;
    if (keys_) member.flags()["--config"] = config;
    if (options.size == 1) continue;
    member.flags().insert({{"--peer", addresses_without(&member)},
                           {"--arbiter", arbiter_ ? arbiter_->url("test") : "none"},
                           {"--replication", options.sync ? "sync" : "async"}});
  }
  if (options.start) start();
}

void Group::start() {
  for (Member& member : members_) member.start();
  await_in_sync();
}

ArbiterServer& Group::arbiter() {
  if (!arbiter_) throw std::logic_error("this group has no arbiter");
  return *arbiter_;
}

std::unique_ptr<Witness> Group::start_witness() const {
  return std::make_unique<Witness>(keys_ ? keys_->file("broker", ".toml") : "");
}

Member& Group::primary() {
  std::vector<Member*> found;
  await("exactly one primary", [&] {
    found.clear();
    for (Member& member : members_) {
      if (member.status().role == Role::primary) found.push_back(&member);
    }
    return found.size() == 1;
  });
  return *found.front();
}

Member& Group::standby() {
  await_in_sync();
  for (Member& member : members_) {
    if (member.status().role == Role::standby) return member;
  }
  throw std::logic_error("this group has no standby");
}

void Group::await_in_sync() {
  await("the standbys to be in sync", [&] {
    const Member& leader = primary();
    const std::uint64_t epoch = leader.status().epoch;
    return std::all_of(members_.begin(), members_.end(), [&](const Member& member) {
      if (&member == &leader || !member.is_awake()) return true;
      const BrokerStatus status = member.status();
      return status.in_sync && status.epoch == epoch;
    });
  });
}

std::string Group::addresses() const { return addresses_without(nullptr); }

std::string Group::addresses_without(const Member* left_out) const {
  std::string list;
  for (const Member& member : members_) {
    if (&member != left_out) list += (list.empty() ? "" : ",") + member.address();
  }
  return list;
}

Client Group::client(ClientOptions options) const {
  options.brokers.clear();
  for (const Member& member : members_) options.brokers.push_back(member.address());
  return Client(with_keys(std::move(options)));
}

ClientOptions Group::with_keys(ClientOptions options) const {
  if (!keys_) return options;
  options.key = keys_->file("admin", ".key");
  options.broker_keys = {keys_->file("broker", ".pub")};
  return options;
}

std::vector<std::string> Group::baton(std::vector<std::string> words) const {
  words.insert(words.begin(), {program("baton"), "--broker", addresses()});
  return words;
}

LockInfo Group::inspect(const std::string& name) const {
  if (!observer_) observer_ = client({.connect_timeout = patience, .label = "observer"});
  return observer_->inspect(name);
}

void Group::await_holders(const std::string& name, std::size_t count) const {
  await(std::to_string(count) + " holders of " + name, [&] { return inspect(name).holders.size() == count; });
}

void Group::await_waiters(const std::string& name, std::size_t count) const {
  await(std::to_string(count) + " waiters for " + name, [&] {
    std::vector<WaiterInfo> waiters = inspect(name).waiters;
    std::erase_if(waiters, [](const WaiterInfo& waiter) { return !waiter.connected; });
    return waiters.size() == count;
  });
}

}  // namespace baton::test
