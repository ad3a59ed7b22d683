#include "tests/contract/deployment.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <iostream>
#include <thread>

namespace baton::test {
namespace {

constexpr Shape single_broker{};
constexpr Shape sync_pair{.members = 2};
constexpr Shape keyed_pair{.members = 2, .keyed = true};
constexpr Shape keyed_failover{.members = 2, .crashes = true, .keyed = true};
constexpr Shape relayed_pair{.members = 2, .keyed = true, .relayed = true};
constexpr Shape relayed_failover{.members = 2, .crashes = true, .keyed = true, .relayed = true};
constexpr Shape restart{.crashes = true};
constexpr Shape sync_failover{.members = 2, .crashes = true};
constexpr Shape async_failover{.members = 2, .sync = false, .crashes = true};

}  // namespace

Shape each_shape() {
  return GENERATE(as<Shape>{}, single_broker, sync_pair, keyed_pair, relayed_pair, Shape{.groups = 3});
}
Shape each_group() { return GENERATE(as<Shape>{}, single_broker, sync_pair, keyed_pair, relayed_pair); }
Shape each_crash() {
  return GENERATE(as<Shape>{}, restart, sync_failover, async_failover, keyed_failover, relayed_failover);
}
Shape each_group_or_crash() {
  return GENERATE(as<Shape>{}, single_broker, sync_pair, keyed_pair, restart, sync_failover, async_failover,
                  keyed_failover, relayed_failover);
}

Deployment::Deployment(const Shape& shape) : shape_(shape) {
  std::cout << "=== " << shape.groups << " group(s) of " << shape.members << (shape.sync ? "" : ", async")
            << (shape.keyed ? ", with keys" : "") << (shape.relayed ? ", behind a relay" : "")
            << (shape.crashes ? ", with a crash" : "") << std::endl;
  shape_.aged = shape.aged && shape.groups > 1;
  GroupOptions options{.size = shape.members, .sync = shape.sync, .keyed = shape.keyed};
  for (const char* flag : {"--max-session-timeout", "--max-earlier-session-timeout"}) {
    if (shape_.aged) options.flags[flag] = std::to_string(small_cap.count()) + "ms";
  }
  while (groups_.size() < shape.groups) groups_.emplace_back(options);
  if (shape.relayed) relay_.emplace(group(), std::vector<std::string>{"--allow-admin"});
  // No call shows a broker's age, and it allows 2% for drift.
  if (shape_.aged) std::this_thread::sleep_for(small_cap + small_cap / 20);
}

ClientOptions Deployment::options() {
  ClientOptions options{.session_timeout = shape_.aged ? small_cap : long_lease, .connect_timeout = patience};
  if (relay_) {
    options.brokers = {relay_->address()};
    return options;
  }
  if (groups_.size() == 1) {
    options.brokers.clear();
    for (const Member& member : group().members()) options.brokers.push_back(member.address());
  } else {
    for (const Group& group : groups_) options.majority.push_back(group.addresses());
  }
  return group().with_keys(options);
}

Client& Deployment::client(const std::string& label) {
  ClientOptions labelled = options();
  labelled.label = label;
  return client(std::move(labelled));
}

Worker Deployment::worker() const {
  std::string list;
  for (const Group& group : groups_) list += (list.empty() ? "" : " ") + group.addresses();
  WorkerOptions options{.session_timeout = short_lease};
  if (relay_) return Worker(relay_->address(), options);
  if (const ClientOptions keyed = groups_.front().with_keys({}); shape_.keyed)
    options.env = {{"BATON_KEY", keyed.key}, {"BATON_BROKER_KEY", keyed.broker_keys.front()}};
  return Worker(list, options);
}

Pending Deployment::enqueue(const std::string& name, const AcquireOptions& options) {
  const std::size_t ahead = groups_awake().front()->inspect(name).waiters.size();
  Pending wait(client(), name, options);
  await_waiters(name, ahead + 1);
  return wait;
}

bool Deployment::admits(const std::string& name, const AcquireOptions& options) {
  std::optional<Lock> lock = client().try_acquire(name, options);
  if (lock) lock->release();
  return lock.has_value();
}

void Deployment::await_holders(const std::string& name, std::size_t count) {
  for (const Group* group : groups_awake()) group->await_holders(name, count);
}

void Deployment::await_waiters(const std::string& name, std::size_t count) {
  for (const Group* group : groups_awake()) group->await_waiters(name, count);
}

void Deployment::crash() {
  const std::vector<LockInfo> before = group().client({.connect_timeout = patience}).list();
  Member& victim = group().primary();
  victim.kill();
  if (shape_.members == 1 && shape_.groups > 1) return;
  if (shape_.members == 1) victim.start();
  (void)group().primary();
  for (const LockInfo& lock : before) {
    await("the waiters for " + lock.name + " to be back", [&] {
      const std::vector<WaiterInfo> waiters = group().inspect(lock.name).waiters;
      return std::count_if(waiters.begin(), waiters.end(), std::mem_fn(&WaiterInfo::connected)) >=
             std::ssize(lock.waiters);
    });
  }
}

void Deployment::crash_if_planned() {
  if (shape_.crashes) crash();
}

std::vector<Group*> Deployment::groups_awake() {
  std::vector<Group*> awake;
  for (Group& group : groups_) {
    if (std::any_of(group.members().begin(), group.members().end(), std::mem_fn(&Member::is_awake)))
      awake.push_back(&group);
  }
  return awake;
}

void check_exact_count(const std::vector<Client*>& clients, int rounds, const AcquireOptions& options) {
  // Atomic, since ThreadSanitizer cannot see the order that a broker gives. A load and a store still lose
  // counts if two overlap.
  std::atomic<int> counter = 0;
  std::atomic<std::uint64_t> last_token = 0;
  std::atomic<int> stale_tokens = 0;
  const int threads = static_cast<int>(clients.size());
  in_parallel(threads, [&](int index) {
    for (int round = 0; round < rounds; ++round) {
      const Lock lock = clients[static_cast<std::size_t>(index)]->acquire("counter", options);
      const int seen = counter;
      if (last_token.exchange(lock.token()) >= lock.token()) ++stale_tokens;
      std::this_thread::yield();
      counter = seen + 1;
    }
  });
  CHECK(counter == threads * rounds);
  CHECK(stale_tokens == 0);
}

}  // namespace baton::test
