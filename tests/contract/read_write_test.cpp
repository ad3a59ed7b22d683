// The order among readers and writers, and changes of mode.
#include <atomic>

#include "tests/contract/deployment.h"

namespace baton::test {
namespace {

TEST_CASE("readers and writers are served in order, and neighbouring readers together") {
  Deployment site(each_group_or_crash());
  Lock early_reader = site.client().acquire("data", as_reader);
  Pending first_writer = site.enqueue("data");
  Pending reader = site.enqueue("data", as_reader);
  Pending neighbour = site.enqueue("data", as_reader);
  Pending second_writer = site.enqueue("data");
  Pending late_reader = site.enqueue("data", as_reader);
  site.crash_if_planned();
  CHECK_FALSE(site.admits("data", as_reader));

  early_reader.release();
  Lock written = first_writer.take();
  CHECK(site.group().inspect("data").waiters.size() == 4);
  written.release();
  Lock one = reader.take();
  Lock other = neighbour.take();
  CHECK(std::min(one.token(), other.token()) > written.token());
  one.release();
  CHECK(site.group().inspect("data").waiters.size() == 2);
  other.release();
  written = second_writer.take();
  CHECK_FALSE(late_reader.done());
  written.release();
  CHECK(late_reader.take().token() > written.token());
}

TEST_CASE("readers that would overlap for ever do not starve a writer") {
  Deployment site(each_group());
  // Each reader leaves only once the next has entered.
  Lock reading = site.client().acquire("data", as_reader);
  for (int round = 0; round < 3; ++round) reading = site.client().acquire("data", as_reader);
  site.await_holders("data", 1);
  Pending writer = site.enqueue("data");
  Pending next_reader = site.enqueue("data", as_reader);

  reading.release();
  Lock written = writer.take();
  CHECK_FALSE(next_reader.done());
  written.release();
  CHECK(next_reader.take().token() > written.token());
}

TEST_CASE("a writer that gives up lets in the readers behind it") {
  Deployment site(each_group());
  const Lock reading = site.client().acquire("data", as_reader);
  std::stop_source stop;
  Pending writer = site.enqueue("data", {.cancel = stop.get_token()});
  Pending reader = site.enqueue("data", as_reader);
  stop.request_stop();
  CHECK(writer.code() == ErrorCode::cancelled);
  CHECK(reader.take().held());
}

TEST_CASE("a downgrade keeps the token, and lets in readers but no writer") {
  Deployment site(each_group_or_crash());
  Client& client = site.client();
  Lock lock = client.acquire("data");
  const std::uint64_t token = lock.token();
  Pending reader = site.enqueue("data", as_reader);
  Pending writer = site.enqueue("data");

  lock.downgrade();
  Lock reading = reader.take();
  site.crash_if_planned();
  CHECK(lock.token() == token);
  CHECK(client.check("data", token));
  reading.release();
  const LockInfo data = site.group().inspect("data");
  REQUIRE(data.holders.size() == 1);
  CHECK(data.holders[0].mode == Mode::shared);
  CHECK_FALSE(writer.done());
  lock.release();
  CHECK(writer.take().token() > reading.token());
}

TEST_CASE("a downgraded hold outlasts three session timeouts") {
  Deployment site(each_group());
  Client client = site.group().client({.session_timeout = short_lease});
  Lock lock = client.acquire("data");
  lock.downgrade();
  CHECK(throughout(3 * short_lease, [&] { return lock.held(); }));
  CHECK(site.admits("data", as_reader));
  CHECK_FALSE(site.admits("data"));
}

TEST_CASE("only a lone reader can upgrade, and it gets a new token") {
  Deployment site(each_group_or_crash());
  Client& client = site.client();
  Lock lock = client.acquire("data", as_reader);
  Lock other = site.client().acquire("data", as_reader);
  CHECK_FALSE(lock.try_upgrade());
  CHECK(lock.held());
  CHECK(site.admits("data", as_reader));

  other.release();
  REQUIRE(lock.try_upgrade());
  CHECK(lock.token() > other.token());
  site.crash_if_planned();
  CHECK(client.check("data", lock.token()));
  CHECK_FALSE(site.admits("data", as_reader));
  lock.release();
  CHECK(site.client().acquire("data", {.timeout = patience}).token() > lock.token());
}

TEST_CASE("of two readers that both upgrade, at most one succeeds, and neither waits", "[client]") {
  Deployment site(each_group());
  const std::vector<Client*> clients = {&site.client(), &site.client()};
  for (int round = 0; round < 20; ++round) {
    std::vector<Lock> locks;
    locks.reserve(clients.size());
    for (Client* client : clients) locks.push_back(client->acquire("data", as_reader));
    std::atomic<int> upgrades = 0;
    in_parallel(2, [&](int index) {
      Lock& lock = locks[static_cast<std::size_t>(index)];
      if (lock.try_upgrade()) {
        ++upgrades;
      } else {
        lock.release();
      }
    });
    CHECK(upgrades <= 1);
    CHECK(std::ssize(site.group().inspect("data").holders) == upgrades);
    for (Lock& lock : locks) lock.release();
  }
}

TEST_CASE("a reader that asks to write is refused, rather than left to wait for itself") {
  Deployment site(each_shape());
  Client& client = site.client();
  const Lock reading = client.acquire("data", as_reader);
  const Error error = error_of([&] { (void)client.acquire("data"); });
  CHECK(error.code() == ErrorCode::deadlock);
  CHECK_THAT(error.what(), Contains("try_upgrade"));
  CHECK(reading.held());
}

}  // namespace
}  // namespace baton::test
