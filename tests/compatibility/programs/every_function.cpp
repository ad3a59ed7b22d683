// Usage: compatibility_every_function PRIMARY STANDBY STRANDED
//
// A program of release 0.1 that calls every function of the library, and checks the effect of every option
// and the value of every result. STRANDED is a broker that needs a forced promotion. Never adapt it to a
// later API.
#include <baton/baton.h>
#include <baton/testing.h>

#include <future>
#include <iostream>
#include <thread>

#define EXPECT(...) \
  ((__VA_ARGS__) ? void() : throw std::logic_error("line " + std::to_string(__LINE__) + ": " #__VA_ARGS__))

namespace every_function {

using namespace std::chrono_literals;
using baton::ErrorCode;
using baton::Mode;

// A base class is made and destroyed through symbols of its own.
template <class Base>
struct Derived : Base {
  using Base::Base;
  explicit Derived(Base&& base) : Base(std::move(base)) {}
};

struct DerivedBroker : baton::TestBroker {
  DerivedBroker() : TestBroker(baton::TestBrokerOptions{}) {}
};

bool fails_with(ErrorCode code, const std::function<void()>& call) {
  try {
    call();
  } catch (const baton::Error& error) {
    return error.code() == code;
  }
  return false;
}

bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 4000 && !condition(); ++tries) std::this_thread::sleep_for(5ms);
  return condition();
}

std::stop_token stopped() {
  std::stop_source source;
  source.request_stop();
  return source.get_token();
}

void initialise_in_order() {
  const baton::ClientOptions client{{"a"}, {"b"}, 1s, 2s, "label", true, "key", {"broker key"}};
  const baton::AcquireOptions acquire{Mode::shared, 2, 1s, 2s, 0.5, 3s, 4s, "value", "owner", stopped()};
  const baton::WaitOptions wait{1s, stopped()};
  const baton::TestBrokerOptions broker{"program", {"argument"}};
  const baton::HolderInfo holder{"label", 1, 2, 3ms, 4ms, Mode::shared, 5, "value"};
  const baton::WaiterInfo waiter{"label", 1, 2ms, false, Mode::shared, 3};
  const baton::LockInfo lock{"name", {holder}, {waiter}};
  const baton::BrokerStatus status{"address", baton::Role::standby, 1, true, "version", 2, 3, 4, {"note"}};
  EXPECT(client.broker_keys.at(0) == "broker key" && acquire.owner == "owner" &&
         wait.cancel.stop_requested());
  EXPECT(broker.arguments.at(0) == "argument" && lock.holders.at(0).value == "value");
  EXPECT(lock.waiters.at(0).limit == 3U && status.notes.at(0) == "note");
}

void use_client_options() {
  const baton::TestBroker strict({.program = "batond", .arguments = {"--max-session-timeout", "30s"}});
  const DerivedBroker second;
  const DerivedBroker third;
  EXPECT(strict.pid() > 0);
  EXPECT(
      fails_with(ErrorCode::unavailable, [] { const baton::TestBroker missing({.program = "/no/such"}); }));

  const auto connecting = [](const baton::ClientOptions& options) {
    return [options] { baton::Client(options).connect(); };
  };
  const std::vector<std::string> brokers{strict.address()};
  EXPECT(fails_with(ErrorCode::invalid_argument, connecting({.brokers = brokers, .session_timeout = 31s})));
  EXPECT(fails_with(ErrorCode::invalid_argument, connecting({.brokers = brokers, .connect_timeout = -1s})));
  EXPECT(fails_with(ErrorCode::invalid_argument, connecting({.brokers = brokers, .key = "/no/such"})));
  EXPECT(
      fails_with(ErrorCode::invalid_argument, connecting({.brokers = brokers, .broker_keys = {"/no/such"}})));

  Derived<baton::Client> most(
      baton::ClientOptions{.majority = {strict.address(), second.address(), third.address()}});
  EXPECT(most.acquire("most").held() && most.status().size() == 3);
}

void use_acquire_options(baton::Client& client, baton::Client& rival) {
  baton::Lock lock = client.acquire("plain");
  EXPECT(lock.name() == "plain" && lock.held() && lock.remaining() > 0s && !lock.lost().stop_requested());
  EXPECT(client.acquire("plain").token() == lock.token());
  EXPECT(rival.check("plain", lock.token()) && !rival.check("plain", lock.token() + 1));
  EXPECT(!client.try_acquire("plain", {.owner = "another"}) && client.try_acquire("free"));
  EXPECT(fails_with(ErrorCode::timeout, [&] { auto none = rival.acquire("plain", {.timeout = 200ms}); }));
  EXPECT(
      fails_with(ErrorCode::cancelled, [&] { auto none = rival.acquire("plain", {.cancel = stopped()}); }));
  EXPECT(fails_with(ErrorCode::invalid_argument, [&] { auto none = rival.acquire("free", {.poll = -1s}); }));
  EXPECT(fails_with(ErrorCode::invalid_argument,
                    [&] { auto none = rival.acquire("free", {.poll = 1s, .jitter = 2}); }));

  client.acquire("minimum", {.min_hold = 1h}).release();
  EXPECT(!rival.try_acquire("minimum"));

  const std::vector<baton::Lock> both = client.acquire_all({"one", "two"}, {.mode = Mode::shared});
  EXPECT(both.size() == 2 && both[1].name() == "two" && rival.try_acquire("two", {.mode = Mode::shared}));

  Derived<baton::Lock> moved(std::move(lock));
  lock = std::move(moved);
  baton::Lock last(std::move(lock));
  last.renew(1s);  // It throws if the answer takes longer than this.
  EXPECT(eventually([&] { return last.lost().stop_requested(); }));
  EXPECT(fails_with(ErrorCode::lost, [&] { last.release(); }));
}

void read_listings(baton::Client& client, baton::Client& rival) {
  baton::Lock permit = client.acquire("list/permit", {.limit = 1, .ttl = 1h, .value = "a value"});
  const baton::Lock shared = client.acquire("list/shared", {.mode = Mode::shared});
  const baton::Lock taken = client.acquire("list/taken");
  const auto granted = std::make_shared<std::promise<baton::Lock>>();
  rival.acquire_async("list/permit", {.limit = 1}, [granted](baton::AcquireResult result) {
    granted->set_value(result ? result.take() : baton::Lock());
  });
  rival.acquire_async("list/taken", {.mode = Mode::shared}, [](baton::AcquireResult) {});
  EXPECT(eventually([&] {
    const std::vector<baton::WaiterInfo> waiters = client.inspect("list/taken").waiters;
    return waiters.size() == 1 && waiters[0].waited > 20ms;
  }));

  const std::vector<baton::LockInfo> locks = rival.list("list/");
  EXPECT(locks.size() == 3 && locks[1].name == "list/shared" && locks[1].holders.at(0).mode == Mode::shared);
  const baton::HolderInfo& holder = locks[0].holders.at(0);
  EXPECT(holder.label == "client" && holder.session == client.connect() && holder.token == permit.token());
  EXPECT(holder.held > 10ms && holder.ttl_left > 50min && holder.limit == 1U && holder.value == "a value");
  const baton::WaiterInfo& waiter = locks[0].waiters.at(0);
  EXPECT(waiter.label == "rival" && waiter.session == rival.connect() && waiter.limit == 1U);
  EXPECT(waiter.connected && locks[2].waiters.at(0).mode == Mode::shared && !locks[2].waiters[0].limit);
  permit.release();
  EXPECT(granted->get_future().get().held());
}

void use_modes_and_conditions(baton::Client& client, baton::Client& rival) {
  baton::Lock lock = client.acquire("monitor");
  const std::uint64_t first = lock.token();
  lock.downgrade();
  EXPECT(rival.inspect("monitor").holders.at(0).mode == Mode::shared);
  EXPECT(lock.try_upgrade() && lock.token() > first);
  EXPECT(!lock.wait("never", {.timeout = 10ms}) && !lock.wait("never", {.cancel = stopped()}));
  for (const auto notify : {&baton::Lock::notify_one, &baton::Lock::notify_all}) {
    const std::jthread notifier([&] { (rival.acquire("monitor").*notify)("ready"); });
    EXPECT(lock.wait("ready") && lock.held());
  }
}

void use_detached_holds_and_watches(baton::Client& client) {
  Derived<baton::Watch> first(client.watch("unused"));
  baton::Watch watch = client.watch("unused");
  watch = client.watch("detached");
  EXPECT(watch.next().value().empty());
  EXPECT(!watch.next({.timeout = 10ms}) && !watch.next({.cancel = stopped()}));

  const auto [handle, token] = client.acquire_detached("detached", {.ttl = 1min, .value = "leader"});
  const baton::HolderInfo holder = watch.next().value().at(0);
  EXPECT(holder.token == token && holder.session == 0 && holder.value == "leader");
  client.renew_detached(handle, 1h);
  EXPECT(client.inspect("detached").holders.at(0).ttl_left > 50min);
  EXPECT(client.evict("detached") == 1);
  client.release_detached(handle);
  EXPECT(watch.next().value().empty());
}

void operate(const std::vector<std::string>& pair, const std::string& stranded) {
  std::promise<bool> ended;
  baton::Client client(
      {.brokers = pair, .session_timeout = 20s, .connect_timeout = 20s, .label = "operator"});
  const baton::Lock lock = client.acquire("kept");
  const baton::Lock other = client.acquire("also kept");
  std::stop_source cancel;
  client.acquire_async("kept", {.cancel = cancel.get_token()}, [&](baton::AcquireResult result) {
    ended.set_value(!result && result.error()->code() == ErrorCode::cancelled);
  });
  EXPECT(eventually([&] { return client.status().at(0).waits == 1; }));

  const std::vector<baton::BrokerStatus> before = client.status();
  EXPECT(before.at(0).role == baton::Role::primary && before[0].sessions >= 1 && before[0].holds >= 2);
  EXPECT(before.at(1).role == baton::Role::standby && before[1].in_sync && !before[1].version.empty());
  const baton::BrokerStatus after = client.switchover();
  EXPECT(after.address == pair[1] && after.role == baton::Role::primary && after.epoch > before[0].epoch);
  EXPECT(client.check("kept", lock.token()) && client.acquire("afterwards").token() > other.token());
  cancel.request_stop();
  EXPECT(ended.get_future().get());

  baton::Client rescuer({.brokers = {stranded}, .connect_timeout = 20s, .label = "rescuer"});
  EXPECT(eventually([&] { return !rescuer.status().at(0).notes.empty(); }));
  const baton::BrokerStatus promoted = rescuer.force_promote();
  EXPECT(promoted.address == stranded && promoted.role == baton::Role::primary);
}

void run(const std::vector<std::string>& pair, const std::string& stranded) {
  initialise_in_order();
  use_client_options();
  operate(pair, stranded);

  baton::Client first({.brokers = pair, .session_timeout = 20s, .connect_timeout = 20s, .label = "client"});
  Derived<baton::Client> second(std::move(first));
  first = std::move(second);
  baton::Client client(std::move(first));
  baton::Client rival({.brokers = pair, .session_timeout = 20s, .connect_timeout = 20s, .label = "rival"});
  use_acquire_options(client, rival);
  read_listings(client, rival);
  use_modes_and_conditions(client, rival);
  use_detached_holds_and_watches(client);
}

}  // namespace every_function

int main(int argc, char** argv) try {
  EXPECT(argc == 4);
  every_function::run({argv[1], argv[2]}, argv[3]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
