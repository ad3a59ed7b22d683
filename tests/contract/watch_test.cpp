// Watches, and leader election with them.
#include "tests/contract/deployment.h"

namespace baton::test {
namespace {

// The values of the holders after the next change, separated by spaces.
std::string next_values(Watch& watch) {
  const auto holders = watch.next({.timeout = patience});
  REQUIRE(holders);
  std::string values;
  for (const HolderInfo& holder : *holders) values += (values.empty() ? "" : " ") + holder.value;
  return values;
}

// Passes over a moment with no leader.
std::string next_leader(Watch& watch) {
  const std::string leader = next_values(watch);
  return leader.empty() ? next_values(watch) : leader;
}

TEST_CASE("a watch shows the holders now, then every change in order", "[client]") {
  Deployment site(each_group());
  Client& client = site.client();
  Watch watch = site.client().watch("leader");
  CHECK(next_values(watch).empty());

  for (int term = 0; term < 50; ++term) client.acquire("leader", {.value = std::to_string(term)}).release();
  for (int term = 0; term < 50; ++term) {
    CHECK(next_values(watch) == std::to_string(term));
    CHECK(next_values(watch).empty());
  }

  const Lock one = client.acquire("leader", {.mode = Mode::shared, .value = "one"});
  const Lock other = site.client().acquire("leader", {.mode = Mode::shared, .value = "other"});
  CHECK(next_values(watch) == "one");
  CHECK(next_values(watch) == "one other");
}

TEST_CASE("reading a watch ends with a timeout, a cancel or the client", "[client]") {
  Deployment site(each_group());
  Lock lock = site.client().acquire("leader", {.ttl = long_lease, .value = "north"});
  std::optional<Client> client(site.options());
  Watch watch = client->watch("leader");
  CHECK(next_values(watch) == "north");
  lock.renew();
  CHECK_FALSE(watch.next({.timeout = a_while}));

  std::stop_source stop;
  auto cancelled = in_background([&] { return watch.next({.cancel = stop.get_token()}).has_value(); });
  CHECK(throughout(a_while, [&] { return !has_ended(cancelled); }));
  stop.request_stop();
  CHECK_FALSE(cancelled.get());

  auto closed = in_background([&] { return code_of([&] { (void)watch.next({.timeout = patience}); }); });
  CHECK(throughout(a_while, [&] { return !has_ended(closed); }));
  client.reset();
  CHECK(closed.get() == ErrorCode::closed);
}

TEST_CASE("candidates lead in turn, and a watcher follows them", "[client]") {
  Deployment site(each_group_or_crash());
  Lock leader = site.client().acquire("leader", {.value = "north"});
  Pending east = site.enqueue("leader", {.value = "east"});
  Pending south = site.enqueue("leader", {.value = "south"});
  Client& watcher = site.client();
  Watch watch = watcher.watch("leader");
  CHECK(next_values(watch) == "north");

  site.crash_if_planned();
  Watch late = watcher.watch("leader");
  CHECK(next_values(late) == "north");
  CHECK_FALSE(watch.next({.timeout = a_while}));

  leader.release();
  leader = east.take();
  leader.release();
  leader = south.take();
  leader.release();
  CHECK(next_leader(watch) == "east");
  CHECK(next_leader(watch) == "south");
  CHECK(next_values(watch).empty());
}

TEST_CASE("a watcher that was out of touch is shown the result", "[client]") {
  Deployment site(Shape{});
  Proxy link(site.broker(0).port());
  Client watcher({.brokers = {link.address()}, .session_timeout = long_lease, .connect_timeout = patience});
  Client& client = site.client();
  Lock leader = client.acquire("leader", {.value = "north"});
  Watch watch = watcher.watch("leader");
  CHECK(next_values(watch) == "north");

  link.close();
  leader.release();
  leader = client.acquire("leader", {.value = "east"});
  link.restore();
  CHECK(next_leader(watch) == "east");
}

}  // namespace
}  // namespace baton::test
