// What majority mode cannot do safely, it refuses with the reason.
#include "tests/contract/deployment.h"

namespace baton::test {
namespace {

void check_refused(const std::string& reason, const std::function<void()>& call) {
  INFO(reason);
  const Error error = error_of(call);
  CHECK(error.code() == ErrorCode::invalid_argument);
  CHECK_THAT(error.what(), Contains(reason));
}

TEST_CASE("majority: each refusal gives its reason, and harms nothing") {
  Deployment site(Shape{.groups = 3});
  Client& client = site.client();
  Lock lock = client.acquire("job");
  Lock reading = client.acquire("data", as_reader);
  const std::string handle = "1-" + std::string(32, 'a');

  check_refused("no semaphores", [&] { (void)client.acquire("pool", {.limit = 2}); });
  check_refused("no semaphores", [&] { (void)Pending(client, "pool", {.limit = 2}).take(); });
  check_refused("no detached", [&] { (void)client.acquire_detached("cron", {.ttl = long_lease}); });
  check_refused("no detached", [&] { client.renew_detached(handle); });
  check_refused("no detached", [&] { client.release_detached(handle); });
  check_refused("minimum holds", [&] { (void)client.acquire("cron", {.min_hold = long_lease}); });
  check_refused("one name at a time", [&] { (void)client.acquire_all({"a", "b"}); });
  check_refused("cannot change its mode", [&] { lock.downgrade(); });
  check_refused("cannot change its mode", [&] { (void)reading.try_upgrade(); });
  check_refused("no conditions", [&] { lock.wait("filled"); });
  check_refused("no conditions", [&] { lock.notify_one("filled"); });
  check_refused("no conditions", [&] { lock.notify_all("filled"); });
  check_refused("no semaphores", [&] { (void)client.acquire("pool", {.permits = 1}); });
  check_refused("no detached", [&] { (void)client.adopt(handle); });
  check_refused("no detached", [&] { (void)lock.detach(long_lease); });
  for (const AcquireOptions& job : {AcquireOptions{.priority = 1}, AcquireOptions{.rate = Rate{1, 1s}},
                                    AcquireOptions{.preempt = true}, AcquireOptions{.once = "key"}}) {
    check_refused("share no queue", [&] { (void)client.acquire("other", job); });
  }
  check_refused("share no queue", [&] { client.throttle("api"); });
  check_refused("share no queue", [&] { client.define("pool", {.limit = 2}); });
  check_refused("no watches", [&] { (void)client.watch("job"); });
  check_refused("each broker's own", [&] { (void)client.list(); });
  check_refused("each broker's own", [&] { (void)client.inspect("job"); });
  check_refused("each broker's own", [&] { client.evict("job"); });
  check_refused("each broker's own", [&] { client.switchover(); });
  check_refused("each broker's own", [&] { client.force_promote(); });

  CHECK(lock.held());
  CHECK(reading.held());
  CHECK(client.check("job", lock.token()));
}

TEST_CASE("majority: an even number of brokers, or one address twice, is refused") {
  Deployment site(Shape{.groups = 2});
  const std::string one = site.broker(0).address();
  const std::string other = site.broker(1).address();
  check_refused("odd number", [&] { Client({.majority = {one, other}}).connect(); });
  check_refused("twice", [&] { Client({.majority = {one, other, one}}).connect(); });
  check_refused("twice", [&] { Client({.majority = {one, other, "tcp://" + one}}).connect(); });
  check_refused("no address", [&] { Client({.majority = {one, other, ""}}).connect(); });
}

TEST_CASE("majority: one broker under two addresses does not vote twice") {
  Deployment site(Shape{.groups = 2, .aged = true});
  const Proxy alias(site.broker(0).port());
  ClientOptions options = site.options();
  options.majority.push_back(alias.address());
  // Readers share, so it would say yes under both, and that is two of three.
  site.broker(1).kill();
  check_refused("list each once", [&] {
    (void)site.client(options).acquire("data", {.mode = Mode::shared, .timeout = patience});
  });
  site.await_holders("data", 0);
}

}  // namespace
}  // namespace baton::test
