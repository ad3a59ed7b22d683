#include "tests/support/fenced_file.h"
#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

// The five holders of docs/guarantees.md. Each has "row", and a successor wants it next.
struct Scene {
  Broker broker;
  TempDir folder;
  FencedFile row{folder / "row"};
  Client successor = broker.client();
};

TEST_CASE_METHOD(Scene, "holder 1 finishes in time", "[client]") {
  Client holder = broker.client();
  Lock lock = holder.acquire("row", {.ttl = long_lease});
  const std::stop_token lost = lock.lost();
  Pending waiting(successor, "row");
  broker.await_waiters("row", 1);

  CHECK(row.write("first", lock.token()));
  CHECK(lock.held());
  CHECK_FALSE(waiting.done());
  CHECK_NOTHROW(lock.release());

  const Lock next = waiting.take();
  CHECK(next.token() > lock.token());
  CHECK(row.write("second", next.token()));
  CHECK_FALSE(lost.stop_requested());
}

TEST_CASE_METHOD(Scene, "holder 2 outlasts its TTL", "[client]") {
  Client holder = broker.client();
  const Lock unrelated = holder.acquire("other row");
  const Stopwatch watch;
  Lock lock = holder.acquire("row", {.ttl = 300ms});

  const Lock next = successor.acquire("row", {.timeout = patience});
  CHECK_FALSE(lock.held());
  CHECK(watch.elapsed() >= 300ms);
  CHECK(eventually([&] { return lock.lost().stop_requested(); }));

  CHECK(code_of([&] { lock.renew(long_lease); }) == ErrorCode::lost);
  CHECK(code_of([&] { lock.release(); }) == ErrorCode::lost);
  CHECK(holder.check("row", next.token()));
  CHECK(unrelated.held());
}

TEST_CASE_METHOD(Scene, "holder 3 dies") {
  Worker holder(broker.address(), {.session_timeout = short_lease});
  const Stopwatch watch;
  const std::uint64_t token = holder.acquire("row");
  holder.kill();

  const Lock next = successor.acquire("row", {.timeout = patience});
  CHECK(watch.elapsed() >= short_lease);
  CHECK(next.token() > token);
}

TEST_CASE_METHOD(Scene, "holder 4 is cut off and releases late", "[client]") {
  Proxy link(broker.port());
  Client holder({.brokers = {link.address()}, .session_timeout = short_lease});
  Lock lock = holder.acquire("row");
  link.blackhole();

  const Lock next = successor.acquire("row", {.timeout = patience});
  CHECK_FALSE(lock.held());
  CHECK(eventually([&] { return lock.lost().stop_requested(); }));

  link.restore();
  CHECK(code_of([&] { lock.release(); }) == ErrorCode::lost);
  CHECK_FALSE(holder.try_acquire("row").has_value());
  CHECK(holder.check("row", next.token()));
  CHECK(next.held());
}

TEST_CASE_METHOD(Scene, "holder 5 is paused and then writes") {
  Worker holder(broker.address(), {.session_timeout = short_lease});
  const std::uint64_t token = holder.acquire("row");
  const std::string write = "write " + row.path().string();
  REQUIRE(holder.ask(write + " early") == "written");
  REQUIRE(holder.ask("held") == "yes");
  holder.pause();

  const Lock next = successor.acquire("row", {.timeout = patience});
  CHECK(row.write("successor", next.token()));

  holder.resume();
  CHECK(holder.ask(write + " late") == "refused");
  CHECK(row.read() == "successor");
  CHECK(holder.ask("held") == "no");
  CHECK_FALSE(successor.check("row", token));
}

}  // namespace
}  // namespace baton::test
