// A `baton` that runs under another, and the cycles that it can close.
#include "tests/process/cli.h"

namespace baton::test {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

TEST_CASE_METHOD(Cli, "a nested baton that waits for its parent's lock says so, and keeps waiting") {
  const std::string inner =
      GENERATE("run a", "run --poll 50ms a", "run b a", "run b -- $baton run a", "run -s a");
  CAPTURE(inner);
  // The parent does not wait for its child, so this cycle ends when the parent does.
  Process outer =
      start({"run", "--leave-running", "a", "-c", "$baton " + inner + " -- echo ran & read line"});
  await_message(outer, "keeps waiting");
  CHECK_THAT(outer.err(), Contains("this process waits for 'a', whose holder started this process"));
  CHECK(outer.out().empty());

  outer.write_input("\n");
  CHECK(outer.wait() == 0);
  await_output(outer, "ran");
}

TEST_CASE_METHOD(Cli, "a nested baton flock on its parent's file warns of the cycle") {
  const Process outer = start({"flock", "f", program("baton"), "flock", "f", "true"});
  await_message(outer, "/f', whose holder started this process");
  CHECK(outer.running());
}

TEST_CASE_METHOD(Cli, "two scripts that nest locks in opposite orders are warned, and baton list shows why") {
  Process one = start({"run", "a", "-c", "read line; $baton --label one run b -- true"});
  broker.await_holders("a", 1);
  Process other = start({"run", "b", "-c", "$baton run a -- echo ran"});
  broker.await_waiters("a", 1);
  CHECK(baton({"list"}).err.empty());

  one.write_input("\n");
  await_message(one, "waits for 'b', whose holder needs 'a', whose holder started this process");
  await_message(other, "waits for 'a', whose holder needs 'b', whose holder started this process");
  CHECK_THAT(baton({"list"}).err, Contains("'one' waits for 'b', whose holder needs 'a'"));
  CHECK_THAT(baton({"list", "--json", "b"}).out, Contains(R"("cycle":["b","a"])"));

  REQUIRE(baton({"evict", "a"}).code == 0);
  CHECK(other.wait() == 0);
  CHECK(other.out() == "ran\n");
}

TEST_CASE_METHOD(Cli, "a nested baton that waits for a stranger is not warned of a cycle") {
  Client stranger = broker.client();
  Lock lock = stranger.acquire("b");
  Lock permit = stranger.acquire("pool", {.limit = 2});
  Process plain = start({"run", "a", "-c", "$baton run b -- true"});
  Process pooled = start({"run", "--limit", "2", "pool", "-c", "$baton run --limit 2 pool -- true"});
  broker.await_waiters("b", 1);
  broker.await_waiters("pool", 1);
  CHECK(throughout(1s, [&] { return (plain.err() + pooled.err()).empty(); }));
  lock.release();
  permit.release();
  CHECK(plain.wait() == 0);
  CHECK(pooled.wait() == 0);
}

}  // namespace
}  // namespace baton::test
