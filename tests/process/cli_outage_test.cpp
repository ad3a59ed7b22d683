// What `baton` reports, and leaves behind, when the broker fails in the middle of a request.
#include <csignal>

#include "tests/process/cli.h"
#include "tests/support/group.h"
#include "tests/support/proxy.h"

namespace baton::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("baton release exits 0 if the primary dies between the release and its answer") {
  Group group;
  Member& primary = group.primary();
  const std::string handle = run(group.baton({"acquire", "deploy", "--ttl", "1h"})).out;
  Process next(group.baton({"acquire", "deploy", "--ttl", "1h"}));
  group.await_waiters("deploy", 1);

  Proxy link(primary.port());
  link.slow_down(300ms);
  Process releaser({program("baton"), "--broker", link.address() + "," + group.standby().address(),
                    "--connect-timeout", "20s", "release", handle});
  await_output(next, "\n");
  link.close();
  primary.kill();
  CHECK(releaser.wait() == 0);
  CHECK(releaser.err().empty());
  CHECK(group.inspect("deploy").holders.at(0).token == std::stoull(next.out()));
}

TEST_CASE_METHOD(Cli, "a wait that times out during an outage exits 69, whatever -E says") {
  const std::string name = canonical(folder.path()) / "f";
  Client holder = broker.client();
  const Lock lock = holder.acquire(name);
  Process by_run = start({"run", "-w", "2", "-E", "0", name, "-c", "echo ran"});
  Process by_flock = start({"flock", "-w", "2", "-E", "0", name, "-c", "echo ran"});
  broker.await_waiters(name, 2);
  broker.kill();
  for (Process* waiter : {&by_run, &by_flock}) {
    CHECK(waiter->wait() == 69);
    CHECK(waiter->out().empty());
    CHECK_FALSE(waiter->err().empty());
  }
}

TEST_CASE("during the wait after a forced promotion, baton exits 69 and never reports a busy lock") {
  Group group;
  Member& old = group.primary();
  Member& stale = group.standby();
  stale.kill();
  old.await_note("no standby is in sync");
  old.kill();
  stale.start();
  stale.await_note("promote");
  REQUIRE(run({program("baton"), "--broker", stale.address(), "promote", "--force"}).code == 0);

  const TempDir folder;
  std::deque<Process> attempts;
  for (const std::string words :
       {"run -w 1", "run -n", "run -w 0.8 --poll 100ms", "flock -w 1", "flock -n"}) {
    // Each has its own file, since two that shared one would rightly find its local lock busy.
    attempts.emplace_back(
        Words{"sh", "-c", R"("$0" --connect-timeout 1s )" + words + " -E 0 f$$ -c 'echo ran'",
              program("baton")},
        ProcessOptions{.env = {{"BATON_BROKER", stale.address()}}, .directory = folder.path()});
  }
  for (Process& attempt : attempts) {
    const int code = attempt.wait();
    CAPTURE(attempt.err());
    CHECK(code == 69);
    CHECK(attempt.out().empty());
    CHECK_FALSE(attempt.err().empty());
  }
}

TEST_CASE_METHOD(Cli, "baton acquire gives back a grant that was on its way when the wait ended") {
  const bool times_out = GENERATE(true, false);
  const bool link_breaks = GENERATE(false, true);
  CAPTURE(times_out, link_breaks);
  Client holder = broker.client();
  Lock lock = holder.acquire("deploy");
  Proxy link(broker.port());
  const char* timeout = link_breaks ? "2s" : "4s";
  // No heartbeat falls due. One that went unanswered would make baton reconnect, and without replies it could
  // then send nothing.
  Process late =
      start({"--broker", link.address(), "--connect-timeout", link_breaks ? "20s" : "1s", "--session-timeout",
             "60s", "--label", "late", "acquire", "deploy", "--ttl", "1h", "-w", times_out ? timeout : "1h"});
  broker.await_waiters("deploy", 1);
  // It outlasts its connect timeout only if it has heard that it is queued.
  if (!link_breaks) REQUIRE(throughout(1100ms, [&] { return late.running(); }));

  link.blackhole_replies();
  lock.release();
  await("the grant", [&] {
    const auto holders = broker.inspect("deploy").holders;
    return !holders.empty() && holders.front().label == "late";
  });
  if (link_breaks) link.close();
  if (!times_out) late.signal(SIGTERM);
  if (link_breaks) {
    // The wait ends meanwhile, but baton must stay until it can reach the broker again.
    CHECK(throughout(times_out ? 2200ms : 200ms, [&] { return late.running(); }));
    link.restore();
  }
  CHECK(late.wait() == (!times_out ? 128 + SIGTERM : link_breaks ? 69 : 75));
  CHECK(late.out().empty());
  CHECK(eventually([&] { return is_free("deploy"); }, 5s));
}

}  // namespace
}  // namespace baton::test
