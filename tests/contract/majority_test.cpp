// Majority mode when brokers die, freeze, forget or are out of reach.
#include <algorithm>

#include "tests/contract/deployment.h"

namespace baton::test {
namespace {

constexpr Shape aged_majority{.groups = 3, .aged = true};

// A client that reaches each broker of three through a link that the test can cut.
struct Remote {
  explicit Remote(Deployment& site) {
    ClientOptions options = site.options();
    for (std::size_t index = 0; index < 3; ++index) {
      options.majority[index] = links.emplace_back(site.broker(index).port()).address();
    }
    client.emplace(options);
  }

  std::deque<Proxy> links;
  std::optional<Client> client;
};

Client& impatient_client(Deployment& site) {
  ClientOptions options = site.options();
  options.connect_timeout = short_lease;
  return site.client(options);
}

TEST_CASE("majority: a dead or frozen minority holds nobody up", "[client]") {
  const bool frozen = GENERATE(false, true);
  Deployment site(aged_majority);
  Client& veteran = site.client();
  veteran.acquire("counter").release();
  frozen ? site.broker(0).freeze() : site.broker(0).kill();

  // A call that waited for the silent broker would wait out its connect timeout, and so its own.
  ClientOptions options = site.options();
  options.connect_timeout = 10 * long_lease;
  Client& newcomer = site.client(options);
  check_exact_count({&veteran, &newcomer, &site.client(options)}, volume(100), {.timeout = patience});

  Lock lock = veteran.acquire("job");
  CHECK_FALSE(newcomer.try_acquire("job"));
  CHECK(newcomer.check("job", lock.token()));
  lock.release();
  CHECK(newcomer.try_acquire("job"));
}

TEST_CASE("majority: contenders that split the vote do not livelock", "[client]") {
  Deployment site(Shape{.groups = 3, .aged = GENERATE(false, true)});
  std::vector<Client*> clients;
  while (clients.size() < 6) clients.push_back(&site.client());
  check_exact_count(clients, volume(100), {.timeout = patience});
  check_exact_count(clients, volume(20), {.timeout = patience, .poll = 5ms});
}

TEST_CASE("majority: contenders that list the brokers in different orders do not livelock", "[client]") {
  Deployment site(aged_majority);
  ClientOptions options = site.options();
  std::vector<Client*> clients;
  while (clients.size() < 3) {
    std::rotate(options.majority.begin(), options.majority.begin() + 1, options.majority.end());
    clients.push_back(&site.client(options));
  }
  check_exact_count(clients, volume(100), {.timeout = patience});
}

TEST_CASE("majority: busy and no majority are different errors") {
  Deployment site(aged_majority);
  const Lock lock = site.client().acquire("job");
  site.await_holders("job", 1);
  site.broker(2).kill();
  CHECK(code_of([&] { (void)site.client().acquire("job", {.timeout = 0s}); }) == ErrorCode::busy);

  site.broker(1).kill();
  Client& client = impatient_client(site);
  const Error error = error_of([&] { (void)client.try_acquire("free"); });
  CHECK(error.code() == ErrorCode::no_majority);
  CHECK_THAT(error.what(), Contains(site.broker(1).address()) && Contains(site.broker(2).address()));
  CHECK(code_of([&] { (void)client.acquire("free"); }) == ErrorCode::no_majority);
  site.await_holders("free", 0);
}

TEST_CASE("majority: young brokers count only when all of them say yes") {
  Deployment site(Shape{.groups = 3});
  CHECK(site.admits("job"));
  site.broker(1).kill();
  const Error error = error_of([&] { (void)site.client().acquire("other", {.timeout = short_lease}); });
  CHECK(error.code() == ErrorCode::no_majority);
}

TEST_CASE("majority: a hold is lost when its majority is, and the client works again afterwards") {
  Deployment site(aged_majority);
  Client& client = site.client();
  Lock lock = client.acquire("job");
  site.await_holders("job", 1);
  site.broker(0).kill();
  site.broker(1).freeze();
  CHECK(eventually([&] { return lock.lost().stop_requested(); }));
  CHECK_FALSE(lock.held());
  CHECK(code_of([&] { lock.release(); }) == ErrorCode::lost);

  site.broker(1).thaw();
  CHECK(client.acquire("job", {.timeout = patience}).token() > lock.token());
}

TEST_CASE("majority: a holder that is cut off knows it before a rival is granted") {
  Deployment site(aged_majority);
  Remote remote(site);
  const Lock lock = remote.client->acquire("job");
  site.await_holders("job", 1);
  Pending rival = site.enqueue("job");
  remote.links[0].blackhole();
  remote.links[2].blackhole();
  const Lock next = rival.take();
  CHECK_FALSE(lock.held());
  CHECK(next.token() > lock.token());
}

TEST_CASE("majority: tokens rise across different majorities") {
  Deployment site(aged_majority);
  std::uint64_t last = 0;
  for (std::size_t round = 0; round < 6; ++round) {
    // This broker's counter runs ahead, and it is the one that the next majority lacks.
    Client direct = site.group((round + 1) % 3).client({.session_timeout = small_cap});
    for (int grant = 0; grant < 20; ++grant) direct.acquire("other").release();

    Remote remote(site);
    remote.links[round % 3].close();
    Lock lock = remote.client->acquire("job", {.timeout = patience});
    CHECK(lock.token() > last);
    last = lock.token();
    lock.release();
  }
}

TEST_CASE("majority: a hold among pairs outlives a failover and the loss of a whole pair") {
  Deployment site(Shape{.groups = 3, .members = 2, .aged = true});
  Lock lock = site.client().acquire("job");
  site.await_holders("job", 1);
  Pending rival = site.enqueue("job");
  site.crash();
  // With one pair gone, the hold needs the vote of the one that failed over.
  for (Member& member : site.group(1).members()) member.kill();
  CHECK(throughout(small_cap + a_while, [&] { return lock.held() && !rival.done(); }));
  lock.release();
  CHECK(rival.take().token() > lock.token());
}

void restart_empty(Member& broker) {
  broker.kill();
  broker.wipe();
  broker.flags().erase("--max-earlier-session-timeout");  // So it stays young for the whole test.
  broker.start();
}

TEST_CASE("majority: a holder outlives a broker that comes back empty, and a rival is refused") {
  Deployment site(aged_majority);
  Lock lock = site.client().acquire("job");
  site.await_holders("job", 1);
  restart_empty(site.broker(0));
  CHECK_FALSE(site.admits("job"));
  CHECK(lock.held());
  lock.release();
  CHECK(site.client().acquire("job", {.timeout = patience}).token() > lock.token());
}

TEST_CASE("majority: a broker that came back empty makes no majority with one that never knew the holder") {
  Deployment site(aged_majority);
  Remote remote(site);
  remote.links[2].close();
  Lock lock = remote.client->acquire("job");
  remote.links[0].close();
  restart_empty(site.broker(0));

  // Two of the three have no holder, and would say yes.
  REQUIRE(site.group(0).inspect("job").holders.empty());
  REQUIRE(site.group(2).inspect("job").holders.empty());
  CHECK_FALSE(site.admits("job"));
  Pending rival(site.client(), "job");
  CHECK(throughout(3 * a_while, [&] { return !rival.done(); }));

  const std::uint64_t token = lock.token();
  lock = {};
  CHECK(rival.take().token() > token);
}

}  // namespace
}  // namespace baton::test
