// Seeded random faults, with the promise checked after every step.
#include <random>

#include "tests/support/catch.h"
#include "tests/unit/world.h"

namespace baton::test {
namespace {

class Chaos {
 public:
  Chaos(Deployment deployment, unsigned seed) : world_(deployment), random_(seed) {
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
    const wire::Report report = world_.primary().report();
    CHECK(grants_ > 0);
    CHECK(report.holds + report.waits == 0);
  }

 private:
  struct Worker {
    FakeClient* client;
    Id call = 0;
    std::string name;
  };

  bool one_in(unsigned count) { return random_() % count == 0; }

  void work(Worker& worker) {
    FakeClient& client = *worker.client;
    if (client.frozen) return;
    if (worker.call == 0) {
      worker.name = one_in(2) ? "a" : "b";
      client::Wish wish{{worker.name, one_in(3) ? 300ms : 0ms, one_in(8) ? 200ms : 0ms}};
      if (one_in(4)) wish.timeout = one_in(2) ? 0ms : 30ms;
      if (one_in(8)) wish.poll = 20ms;
      worker.call = client.ask(wish);
    } else if (!client.outcomes.contains(worker.call)) {
      if (one_in(5)) client.core().cancel(worker.call);
    } else if (one_in(4)) {
      client.core().renew(worker.call, one_in(2) ? 50ms : 2000ms);
    } else {
      client.release(std::exchange(worker.call, 0));
    }
  }

  void disturb(FakeClient& client) {
    client.latency = Duration(random_() % (one_in(4) ? 100'000 : 1000));
    client.frozen = one_in(6);
    client.cut_off = one_in(6);
    if (one_in(4)) world_.connect(client);
    if (one_in(20) && !client.frozen) client.core().request(wire::Evict{"a"});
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
    if (one_in(4)) workers_[0].client->core().query(wire::Switchover{0, node.report().epoch.number});
  }

  void heal(FakeBroker& node) {
    node.frozen = node.disk_stalled = node.cut_from_peers = node.cut_from_arbiter = node.cut_from_clients =
        false;
    if (!node.replica) world_.start(node);
  }

  bool finish_work() {
    for (Worker& worker : workers_) {
      if (worker.client->outcomes.contains(worker.call))
        worker.client->release(std::exchange(worker.call, 0));
    }
    return std::all_of(workers_.begin(), workers_.end(),
                       [](const Worker& worker) { return worker.call == 0; });
  }

  void check_promise() {
    std::set<std::string> held;
    for (const Worker& worker : workers_) {
      if (!worker.client->granted(worker.call) || !worker.client->holds(worker.call)) continue;
      if (!held.insert(worker.name).second) FAIL("two hold " << worker.name);
      const wire::Token token = worker.client->token(worker.call);
      wire::Token& greatest = greatest_[worker.name];
      if (token < greatest) FAIL("the token of " << worker.name << " fell");
      grants_ += std::exchange(greatest, token) < token ? 1 : 0;
    }
  }

  World world_;
  std::mt19937 random_;
  std::vector<Worker> workers_;
  std::map<std::string, wire::Token> greatest_;
  int grants_ = 0;
  bool faulty_ = true;
};

}  // namespace

TEST_CASE("under random faults no two hold, tokens rise, and in the end nothing is left") {
  const std::size_t brokers = GENERATE(1, 2, 3);
  const unsigned seed = GENERATE(range(1U, 13U));
  CAPTURE(brokers, seed);
  Chaos({brokers, seed % 2 == 0}, seed).run();
}

}  // namespace baton::test
