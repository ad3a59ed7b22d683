// What every deployment promises alike: a single broker, a pair and a majority.
#include "tests/contract/deployment.h"

namespace baton::test {
namespace {

TEST_CASE("contract: clients and threads exclude each other, and tokens rise", "[client]") {
  Deployment site(each_shape());
  Client& shared = site.client();
  check_exact_count({&shared, &shared, &site.client(), &site.client()}, volume(100));
}

TEST_CASE("contract: a try takes a free lock and leaves a held one") {
  Deployment site(each_shape());
  Client& rival = site.client();
  std::optional<Lock> lock = site.client().try_acquire("job");
  REQUIRE(lock);
  CHECK(lock->held());
  CHECK_FALSE(rival.try_acquire("job"));
  CHECK(code_of([&] { (void)rival.acquire("job", {.timeout = 0s}); }) == ErrorCode::busy);
  CHECK(rival.try_acquire("another job"));

  lock->release();
  site.await_holders("job", 0);
  CHECK(rival.try_acquire("job"));
}

TEST_CASE("contract: a wait that times out or is cancelled leaves nothing behind") {
  Deployment site(each_shape());
  Lock lock = site.client().acquire("job");
  Client& rival = site.client();
  rival.connect();

  const Stopwatch watch;
  CHECK(code_of([&] { (void)rival.acquire("job", {.timeout = 200ms}); }) == ErrorCode::timeout);
  CHECK(watch.elapsed() >= 200ms);
  site.await_waiters("job", 0);

  std::stop_source stop;
  auto call = in_background([&] {
    return code_of([&] { (void)rival.acquire("job", {.timeout = patience, .cancel = stop.get_token()}); });
  });
  site.await_waiters("job", 1);
  stop.request_stop();
  CHECK(call.get() == ErrorCode::cancelled);
  site.await_waiters("job", 0);

  lock.release();
  site.await_holders("job", 0);
  CHECK(site.admits("job"));
}

TEST_CASE("contract: a poller joins no queue, and gets the lock once it is free") {
  Deployment site(each_shape());
  Lock lock = site.client().acquire("job");
  Client& poller = site.client();
  poller.connect();
  CHECK(code_of([&] { (void)poller.acquire("job", {.timeout = 200ms, .poll = 10ms}); }) ==
        ErrorCode::timeout);

  Pending poll(poller, "job", {.poll = 10ms});
  CHECK(throughout(a_while, [&] { return !poll.done() && site.group().inspect("job").waiters.empty(); }));
  lock.release();
  CHECK(poll.take().token() > lock.token());
}

TEST_CASE("contract: an async acquire is told of its grant, or of its client's end") {
  Deployment site(each_shape());
  Lock lock = site.client().acquire("job");
  Pending wait = site.enqueue("job");

  std::optional<Client> leaver(site.options());
  Pending abandoned(*leaver, "job");
  site.await_waiters("job", 2);
  leaver.reset();
  CHECK(abandoned.code() == ErrorCode::closed);

  CHECK_FALSE(wait.done());
  lock.release();
  const Lock next = wait.take();
  CHECK(next.held());
  CHECK(next.token() > lock.token());
}

TEST_CASE("contract: an owner re-enters, and holds until its last release") {
  Deployment site(each_shape());
  Client& client = site.client();
  Lock outer = client.acquire("job");
  Lock inner = client.acquire("job");
  CHECK(inner.token() == outer.token());
  CHECK_FALSE(client.try_acquire("job", {.owner = "another"}));

  outer.release();
  CHECK(inner.held());
  CHECK_FALSE(site.admits("job"));
  inner.release();
  site.await_holders("job", 0);
  CHECK(site.admits("job"));
}

TEST_CASE("contract: a TTL ends a live holder's hold, unless it renews") {
  Deployment site(each_shape());
  Client& client = site.client();
  client.connect();
  Lock renewed = client.acquire("renewed", {.ttl = short_lease});
  renewed.renew(long_lease);
  const Stopwatch watch;
  Lock lapsing = client.acquire("lapsing", {.ttl = short_lease});

  const Lock next = site.client().acquire("lapsing", {.timeout = patience});
  CHECK(watch.elapsed() >= short_lease);
  CHECK_FALSE(lapsing.held());
  CHECK(next.token() > lapsing.token());
  CHECK(eventually([&] { return lapsing.lost().stop_requested(); }));
  CHECK(code_of([&] { lapsing.renew(); }) == ErrorCode::lost);
  CHECK(code_of([&] { lapsing.release(); }) == ErrorCode::lost);
  CHECK(client.check("lapsing", next.token()));

  CHECK(renewed.held());
  CHECK_FALSE(site.admits("renewed"));
}

TEST_CASE("contract: readers share, and exclude a writer both ways") {
  Deployment site(each_shape());
  Lock first = site.client().acquire("data", as_reader);
  Lock second = site.client().acquire("data", as_reader);
  Pending writer = site.enqueue("data");

  first.release();
  CHECK(throughout(a_while, [&] { return !writer.done(); }));
  second.release();
  const Lock written = writer.take();
  CHECK(written.token() > std::max(first.token(), second.token()));
  CHECK_FALSE(site.admits("data", as_reader));
}

TEST_CASE("contract: check knows the holder's token from any other") {
  Deployment site(each_shape());
  Client& resource = site.client();
  Lock lock = site.client().acquire("job");
  CHECK(resource.check("job", lock.token()));
  CHECK_FALSE(resource.check("job", lock.token() + 1));
  CHECK_FALSE(resource.check("another job", lock.token()));

  lock.release();
  CHECK_FALSE(resource.check("job", lock.token()));
}

TEST_CASE("contract: a dead holder's lock passes on") {
  Deployment site(each_shape());
  Worker holder = site.worker();
  const std::uint64_t token = holder.acquire("job");
  Pending wait = site.enqueue("job");
  holder.kill();
  CHECK(wait.take().token() > token);
}

TEST_CASE("contract: a holder and its waiter outlive the loss of a broker") {
  Shape shape = each_shape();
  shape.aged = true;
  Deployment site(shape);
  Lock lock = site.client().acquire("job");
  site.await_holders("job", 1);
  Pending wait = site.enqueue("job");

  site.crash();
  // A majority's lease is short enough to see it outlasted.
  CHECK(throughout(shape.groups > 1 ? small_cap + a_while : a_while,
                   [&] { return lock.held() && !wait.done(); }));
  CHECK(site.client().check("job", lock.token()));
  CHECK_FALSE(site.admits("job"));
  lock.release();
  CHECK(wait.take().token() > lock.token());
}

}  // namespace
}  // namespace baton::test
