#include <pthread.h>

#include <atomic>
#include <memory>
#include <thread>

#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

TEST_CASE("an evicted holder is told before its lock passes on", "[client]") {
  Broker broker;
  Client holder = broker.client({.session_timeout = 2 * short_lease});
  Client operator_client = broker.client();
  const Lock lock = holder.acquire("a");
  const Lock other = holder.acquire("b");
  CHECK(operator_client.evict("free") == 0);
  CHECK(operator_client.evict("a") == 1);

  const Lock next = operator_client.acquire("a", {.timeout = patience});
  CHECK_FALSE(lock.held());
  CHECK_FALSE(other.held());
  CHECK(eventually([&] { return lock.lost().stop_requested(); }));
  CHECK(holder.acquire("c", {.timeout = patience}).held());
}

TEST_CASE("evicting a holder that cannot hear it waits for its lease", "[client]") {
  Broker broker;
  Proxy link(broker.port());
  Client holder({.brokers = {link.address()}, .session_timeout = short_lease});
  Client operator_client = broker.client();
  const Lock lock = holder.acquire("a");
  link.blackhole_replies();

  CHECK(operator_client.evict("a") == 1);
  const Lock next = operator_client.acquire("a", {.timeout = patience});
  CHECK_FALSE(lock.held());
}

// While it lives, every new thread fails as it would at the process's limit.
class NoNewThreads {
 public:
  NoNewThreads() {
    pthread_getattr_default_np(&attributes_);
    pthread_attr_getstacksize(&attributes_, &usual_stack_);
    set_stack(std::size_t{1} << 60);
  }
  NoNewThreads(const NoNewThreads&) = delete;
  NoNewThreads& operator=(const NoNewThreads&) = delete;
  ~NoNewThreads() {
    set_stack(usual_stack_);
    pthread_attr_destroy(&attributes_);
  }

 private:
  void set_stack(std::size_t bytes) {
    pthread_attr_setstacksize(&attributes_, bytes);
    pthread_setattr_default_np(&attributes_);
  }

  pthread_attr_t attributes_{};
  std::size_t usual_stack_ = 0;
};

TEST_CASE("a process that can start no more threads outlives a silent broker, and hears of its loss") {
  Broker broker;
  Proxy link(broker.port());
  const PortBlock unused;
  // The name is looked up again after 1.5 s of silence, which is within the lease.
  Client client({.brokers = {link.address(), "localhost:" + std::to_string(unused.port())},
                 .session_timeout = 2 * short_lease});
  const Lock lock = client.acquire("a");
  const std::stop_token lost = lock.lost();

  const NoNewThreads limit;
  link.blackhole();
  CHECK(eventually([&] { return lost.stop_requested(); }));
}

TEST_CASE("an evicted detached hold cannot be renewed even after a restart") {
  Broker broker;
  Client client = broker.client();
  const DetachedHold hold = client.acquire_detached("a", {.ttl = long_lease});
  CHECK(client.evict("a") == 1);
  CHECK(code_of([&] { client.renew_detached(hold.handle); }) == ErrorCode::lost);

  broker.restart();
  CHECK(code_of([&] { client.renew_detached(hold.handle); }) == ErrorCode::lost);
  CHECK_FALSE(client.try_acquire("a").has_value());
}

TEST_CASE("a closed connection frees only the holds that opted in") {
  Broker broker;
  Worker careful(broker.address(), {.session_timeout = long_lease});
  Worker hasty(broker.address(), {.session_timeout = long_lease, .release_on_disconnect = true});
  Worker alive(broker.address(), {.session_timeout = long_lease, .release_on_disconnect = true});
  const std::uint64_t careful_token = careful.acquire("careful");
  const std::uint64_t hasty_token = hasty.acquire("hasty");
  const std::uint64_t alive_token = alive.acquire("alive");

  careful.kill();
  hasty.kill();
  Client client = broker.client();
  CHECK(client.acquire("hasty", {.timeout = patience}).token() > hasty_token);
  CHECK(client.check("careful", careful_token));
  CHECK(client.check("alive", alive_token));
}

TEST_CASE("a holder keeps its lock across a broken connection", "[client]") {
  Broker broker;
  Proxy link(broker.port());
  Client client({.brokers = {link.address()}});
  Lock kept = client.acquire("kept");
  Lock dropped = client.acquire("dropped");

  link.blackhole();
  dropped = {};
  link.close();
  link.restore();
  broker.await_holders("dropped", 0);
  CHECK(kept.held());
  CHECK(client.check("kept", kept.token()));
  CHECK_NOTHROW(kept.release());
}

TEST_CASE("a grant that is lost with its connection is freed by one release", "[client]") {
  Broker broker;
  Proxy link(broker.port());
  Client client({.brokers = {link.address()}});
  client.connect();
  link.blackhole_replies();
  Pending acquiring(client, "a");
  broker.await_holders("a", 1);
  const std::uint64_t token = broker.inspect("a").holders.at(0).token;

  link.close();
  link.restore();
  Lock lock = acquiring.take();
  CHECK(lock.token() == token);
  lock.release();
  CHECK(broker.inspect("a").holders.empty());
}

TEST_CASE("a lapsed session is reported once and the same client works again", "[client]") {
  Broker broker;
  Client client = broker.client({.session_timeout = short_lease});
  const std::uint64_t first_session = client.connect();
  Lock lock = client.acquire("a");
  std::atomic<int> reports = 0;
  const std::stop_callback on_loss(lock.lost(), [&] { ++reports; });

  broker.pause();
  REQUIRE(eventually([&] { return reports > 0; }));
  broker.resume();
  const Lock again = client.acquire("a", {.timeout = patience});
  CHECK(again.token() > lock.token());
  CHECK(client.connect() != first_session);

  CHECK_FALSE(lock.held());
  CHECK(code_of([&] { lock.release(); }) == ErrorCode::lost);
  CHECK_NOTHROW(lock.release());
  CHECK(client.check("a", again.token()));
  CHECK(reports == 1);
}

TEST_CASE("destroying a client ends its session and loses its Locks", "[client]") {
  Broker broker;
  std::optional<Client> client = broker.client({.session_timeout = long_lease});
  Lock lock = client->acquire("a");
  client.reset();

  CHECK_FALSE(lock.held());
  CHECK(lock.lost().stop_requested());
  CHECK(code_of([&] { lock.release(); }) == ErrorCode::lost);
  CHECK(broker.client().acquire("a", {.timeout = patience}).held());
}

TEST_CASE("destroying a client after its broker died wakes its waiters", "[client]") {
  Broker broker;
  Client holder = broker.client();
  const Lock lock = holder.acquire("a");
  auto client = std::make_unique<Client>(broker.client({.session_timeout = long_lease}));
  Pending pending(*client, "a");
  std::array<ErrorCode, 3> codes{};
  std::vector<std::jthread> threads;
  threads.reserve(codes.size());
  for (ErrorCode& code : codes) {
    threads.emplace_back([&code, &shared = *client] { code = code_of([&] { (void)shared.acquire("a"); }); });
  }
  broker.await_waiters("a", 4);

  broker.kill();
  const Stopwatch watch;
  client.reset();
  threads.clear();
  CHECK(watch.elapsed() < 3s);
  for (const ErrorCode code : codes) CHECK(code == ErrorCode::closed);
  CHECK(pending.done());
  CHECK(pending.code() == ErrorCode::closed);
}

TEST_CASE("listings show holders and waiters by name", "[client]") {
  Broker broker;
  Client holder = broker.client({.label = "holder"});
  Client waiter = broker.client({.label = "waiter"});
  const std::array locks = {holder.acquire("jobs/b"), holder.acquire("jobs/a"), holder.acquire("other")};
  const Pending waiting(waiter, "jobs/a");
  broker.await_waiters("jobs/a", 1);

  const std::vector<LockInfo> jobs = waiter.list("jobs/");
  REQUIRE(jobs.size() == 2);
  CHECK(jobs[0].name == "jobs/a");
  CHECK(jobs[0].holders.at(0).label == "holder");
  CHECK(jobs[0].holders.at(0).session == holder.connect());
  CHECK(jobs[0].holders.at(0).token == locks[1].token());
  CHECK(jobs[0].waiters.at(0).label == "waiter");
  CHECK(jobs[1].name == "jobs/b");
  CHECK(waiter.list().size() == 3);
  CHECK(broker.status().holds == 3);
}

TEST_CASE("a listing has the whole of a queue that takes several pages", "[client]") {
  Broker broker;
  Client client = broker.client();
  const Lock lock = client.acquire("a");
  constexpr std::size_t waits = 4500;
  for (std::size_t index = 0; index < waits; ++index)
    client.acquire_async("a", {}, [](const AcquireResult&) {});
  REQUIRE(eventually([&] { return broker.status().waits == waits; }));
  const std::vector<LockInfo> locks = client.list();
  REQUIRE(locks.size() == 1);
  CHECK(locks[0].holders.size() == 1);
  CHECK(locks[0].waiters.size() == waits);
}

}  // namespace
}  // namespace baton::test
