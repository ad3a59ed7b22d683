// Seeded random faults, with the promise checked after every step.
#include <random>

#include "tests/support/catch.h"
#include "tests/unit/world.h"

namespace baton::test {
namespace {

class Chaos {
 public:
  Chaos(Deployment deployment, unsigned seed)
      : world_(deployment), random_(seed), majority_(deployment.majority) {
    world_.run_for(majority_ && seed % 3 != 0 ? 62s : 0s);
    for (FakeBroker& node : world_.brokers) {
      node.on_peer_frame = [this](const auto&) { return !faulty_ || !one_in(20); };
    }
    for (int index = 0; index < 4; ++index) {
      FakeClient& client = world_.add_client(index % 2 == 0 ? 1s : 3s);
      client.clock_rate = 0.995 + index * 0.003;
      client.on_send = [this, &client](const auto& frame) {
        if (faulty_ && one_in(10)) world_.inject(client, frame, random_() % world_.brokers.size());
        return !faulty_ || !one_in(10);
      };
      client.on_receive = [this](const auto&) { return !faulty_ || !one_in(10); };
      workers_.push_back({&client});
    }
    world_.after_each_step = [this] { check_promise(); };
  }

  void run() {
    for (int round = 0; round < 300; ++round) {
      Worker& worker = workers_[random_() % workers_.size()];
      one_in(6) ? disturb(*worker.client) : work(worker);
      if (one_in(12)) disturb(world_.brokers[random_() % world_.brokers.size()]);
      world_.run_for(Duration(random_() % (one_in(20) ? 1'000'000 : 20'000)));
    }
    faulty_ = false;
    for (Worker& worker : workers_) worker.client->frozen = worker.client->cut_off = false;
    world_.arbiter = {world_.arbiter.record};
    for (FakeBroker& node : world_.brokers) heal(node);
    world_.run_until([this] { return finish_work(); });
    world_.run_for(10s);
    world_.await_all_in_sync();
    CHECK(!greatest_.empty());
    for (const FakeBroker& node : world_.brokers) CHECK(node.report().holds + node.report().waits == 0);
  }

 private:
  struct Worker {
    FakeClient* client;
    Id call = 0;
    client::Wish wish;
    Id converting = 0;
    wire::Token token = 0;
  };

  bool one_in(unsigned count) { return random_() % count == 0; }

  void work(Worker& worker) {
    FakeClient& client = *worker.client;
    if (client.frozen) return;
    if (worker.call == 0) {
      worker = {&client, 0, random_wish()};
      worker.call = client.ask(worker.wish);
    } else if (!client.outcomes.contains(worker.call)) {
      if (one_in(5)) client.core().cancel(worker.call);
    } else if (worker.converting != 0) {
      return;
    } else if (one_in(4)) {
      client.core().renew(worker.call, one_in(2) ? 50ms : 2000ms);
    } else if (!majority_ && worker.wish.also.empty() && client.holds(worker.call) && one_in(2)) {
      change(worker);
    } else {
      let_go(worker);
    }
  }

  client::Wish random_wish() {
    client::Wish wish{{one_in(2) ? "a" : "b", one_in(3) ? 300ms : 0ms}};
    wish.terms.shared = one_in(3);
    if (one_in(4)) wish.timeout = one_in(2) ? 0ms : 30ms;
    if (one_in(8)) wish.poll = 20ms;
    if (majority_) return wish;
    if (one_in(8)) wish.terms.min_hold = 200ms;
    if (one_in(4)) {
      wish.also = {wish.terms.name == "a" ? "b" : "a"};
    } else if (one_in(4)) {
      wish.terms = {.name = "pool", .ttl = wish.terms.ttl, .limit = 2};
    }
    return wish;
  }

  void change(Worker& worker) {
    client::GroupCore& core = worker.client->group();
    if (one_in(3)) {
      core.notify(worker.call, "ready", one_in(2));
    } else if (worker.wish.terms.limit != 0 || one_in(2)) {
      worker.call = core.sleep(worker.call, "ready", 50ms);
      worker.token = 0;
    } else if (std::exchange(worker.wish.terms.shared, true)) {
      worker.converting = core.convert(worker.call, false);
    } else {
      core.convert(worker.call, true);
    }
  }

  static void let_go(Worker& worker) {
    for (std::size_t part = 0; part <= worker.wish.also.size(); ++part)
      worker.client->release(worker.call + part);
    worker.call = worker.converting = 0;
  }

  void disturb(FakeClient& client) {
    client.latency = Duration(random_() % (one_in(4) ? 100'000 : 1000));
    client.frozen = one_in(6);
    client.cut_off = one_in(6);
    if (one_in(4)) world_.connect(client);
    if (one_in(20) && !client.frozen && !majority_) client.group().request(wire::Evict{"a"});
  }

  void disturb(FakeBroker& node) {
    heal(node);
    world_.arbiter.down = one_in(8);
    world_.arbiter.swap_delay = Duration(one_in(6) ? random_() % 2'000'000 : 0);
    if (one_in(2)) return;
    const std::array faults{&node.frozen, &node.disk_stalled, &node.cut_from_peers, &node.cut_from_arbiter,
                            &node.cut_from_clients};
    for (bool* fault : faults) *fault = one_in(4);
    if (one_in(3)) world_.crash(node);
    if (one_in(4) && !majority_)
      workers_[0].client->group().query(wire::Switchover{0, node.report().epoch.number});
  }

  void heal(FakeBroker& node) {
    node.frozen = node.disk_stalled = node.cut_from_peers = node.cut_from_arbiter = node.cut_from_clients =
        false;
    if (!node.replica) world_.start(node);
  }

  bool finish_work() {
    for (Worker& worker : workers_) {
      if (worker.client->outcomes.contains(worker.call)) let_go(worker);
    }
    return std::all_of(workers_.begin(), workers_.end(),
                       [](const Worker& worker) { return worker.call == 0; });
  }

  void check_promise() {
    std::map<std::string, std::vector<const wire::Terms*>> held;
    for (Worker& worker : workers_) {
      FakeClient& client = *worker.client;
      if (!client.granted(worker.call)) continue;
      if (worker.token == 0) worker.token = client.token(worker.call);
      if (client.granted(worker.converting)) {
        worker.wish.terms.shared = false;
        worker.token = client.token(worker.converting);
      }
      if (client.outcomes.contains(worker.converting)) worker.converting = 0;
      const wire::Terms& terms = worker.wish.terms;
      for (std::size_t part = 0; part <= worker.wish.also.size(); ++part) {
        if (!client.holds(worker.call + part)) continue;
        const std::string& name = part == 0 ? terms.name : worker.wish.also.front();
        held[name].push_back(&terms);
        if (terms.limit == 0) check_token(name, terms.shared, worker.token);
      }
    }
    for (const auto& [name, holders] : held) {
      const bool all_shared =
          std::all_of(holders.begin(), holders.end(), [](auto* terms) { return terms->shared; });
      if (!all_shared && holders.size() > std::max(holders.front()->limit, 1U))
        FAIL("too many hold " << name);
    }
  }

  void check_token(const std::string& name, bool shared, wire::Token token) {
    auto& [of_writers, of_all] = greatest_[name];
    if (token < (shared ? of_writers : of_all)) FAIL("the token of " << name << " fell");
    of_all = std::max(of_all, token);
    if (!shared) of_writers = token;
  }

  World world_;
  std::mt19937 random_;
  std::vector<Worker> workers_;
  std::map<std::string, std::pair<wire::Token, wire::Token>> greatest_;
  bool faulty_ = true;
  bool majority_;
};

// No two hold, tokens rise, every wait ends, and nothing is left.
void run_seeds(Deployment deployment, unsigned first, unsigned last) {
  for (unsigned seed = first; seed <= last; ++seed) {
    CAPTURE(seed);
    Chaos(deployment, seed).run();
  }
}

}  // namespace

TEST_CASE("one broker keeps the promise under random faults") { run_seeds({1}, 1, 12); }
TEST_CASE("a sync pair keeps the promise under random faults") { run_seeds({2, true}, 1, 6); }
TEST_CASE("an async pair keeps the promise under random faults") { run_seeds({2, false}, 7, 12); }
TEST_CASE("three in sync keep the promise under random faults") { run_seeds({3, true}, 1, 6); }
TEST_CASE("three in async keep the promise under random faults") { run_seeds({3, false}, 7, 12); }
TEST_CASE("a majority keeps the promise under random faults") {
  run_seeds({.brokers = 3, .majority = true}, 1, 12);
}

}  // namespace baton::test
