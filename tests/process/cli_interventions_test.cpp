// revoke, evict, pause and resume, from a shell. tests/scenarios/operators has how they meet faults.
#include "tests/process/cli.h"

namespace baton::test {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

// It notes each TERM, and stops only when the test lets it.
constexpr const char* stubborn = R"(trap 'echo term' TERM; echo started; until read line; do :; done)";

}  // namespace

TEST_CASE_METHOD(Cli, "revoke frees one permit, and leaves the others running") {
  Process first = start({"--label", "first", "run", "pool", "--limit", "2", "-c", "echo started; read line"});
  Process second =
      start({"--label", "second", "run", "pool", "--limit", "2", "-c", "echo started; read line"});
  await_output(first, "started");
  await_output(second, "started");
  Process waiter = start({"run", "pool", "--limit", "2", "--", "true"});
  broker.await_waiters("pool", 1);

  const Outcome revoked = baton({"revoke", "pool", "--holder", "second"});
  CHECK(revoked.code == 0);
  CHECK_THAT(revoked.err, Contains("of 'second'; it passes on when it lets go"));
  CHECK(second.wait() == 76);
  CHECK_THAT(second.err(), Contains("an operator revoked it"));
  CHECK(waiter.wait() == 0);
  first.write_input("done\n");
  CHECK(first.wait() == 0);
}

TEST_CASE_METHOD(Cli, "a revoked command gets one TERM, and keeps the lock while it stops") {
  Process job = start({"--session-timeout", "600ms", "run", "job", "-c", stubborn});
  await_output(job, "started");
  REQUIRE(baton({"revoke", "job", "--grace", "1h"}).code == 0);
  await_output(job, "term");
  CHECK(baton({"run", "-w", "1500ms", "job", "--", "true"}).code == 75);
  CHECK_THAT(baton({"list"}).err, Contains("is revoked, and passes on within 59m"));
  CHECK(shell("$baton list --json | jq .[0].holders[0].trouble.revoked").out == "true\n");

  SECTION("it stops by itself") { job.write_input("done\n"); }
  SECTION("a second revocation cuts the grace short") { REQUIRE(baton({"revoke", "job"}).code == 0); }
  CHECK(job.wait() == 76);
  CHECK(job.out() == "started\nterm\n");
  CHECK(baton({"run", "-w", "20s", "job", "--", "true"}).code == 0);
}

TEST_CASE_METHOD(Cli, "a command that outlasts its grace is gone before the next holder starts") {
  Process job =
      start({"--session-timeout", "1s", "run", "job", "-c", std::string("echo $$ > pid;") + stubborn});
  await_output(job, "started");
  Process next = start({"run", "job", "-c", "! kill -0 $(cat pid)"});
  broker.await_waiters("job", 1);
  const auto began = std::chrono::steady_clock::now();
  REQUIRE(baton({"revoke", "job", "--grace", "1500ms"}).code == 0);
  await_output(job, "term");
  SECTION("while baton runs") {}
  SECTION("while baton is frozen") { job.pause(); }
  CHECK(next.wait() == 0);
  CHECK(std::chrono::steady_clock::now() - began >= 1300ms);
  job.resume();
  CHECK(job.wait() == 76);
}

TEST_CASE_METHOD(Cli, "a revoked waiter exits 75, and nothing that matches exits 76") {
  REQUIRE(baton({"acquire", "job"}).code == 0);
  Process waiter = start({"--label", "stuck one", "run", "job", "--", "true"});
  broker.await_waiters("job", 1);
  for (const Words& choice : {Words{"--waiter", "stuck"}, {"--holder", "stuck one"}, {"--token", "1"}})
    CHECK(baton({"revoke", "job", choice[0], choice[1]}).code == 76);
  CHECK(baton({"revoke", "other"}).code == 76);
  for (const Words& slip : {Words{"--holder", ""}, {"--token", ""}, {"--grace", "2d"}})
    CHECK(baton({"revoke", "job", slip[0], slip[1]}).code == 64);
  CHECK(baton({"revoke", "job", "--token", "1", "--waiter", "x"}).code == 64);

  CHECK(baton({"revoke", "job", "--waiter", "stuck one"}).code == 0);
  CHECK(waiter.wait() == 75);
  CHECK_THAT(waiter.err(), Contains("an operator revoked the wait for 'job'"));
  CHECK(broker.inspect("job").holders.size() == 1);
}

TEST_CASE_METHOD(Cli, "a mistyped minimum hold is not reported as freed until it is") {
  REQUIRE(baton({"run", "nightly", "--min-hold", "300h", "--", "true"}).code == 0);
  for (const char* verb : {"evict", "revoke"}) {
    const Outcome outcome = baton({verb, "nightly"});
    CHECK(outcome.code == 75);
    CHECK_THAT(outcome.err, Contains("is not freed: its minimum hold ends in") &&
                                Contains("revoke frees it now with --token"));
  }
  CHECK(shell("$baton evict nightly --json | jq -c '[.evicted, .claims[0].fate]'").out == "[0,\"stays\"]\n");
  const Outcome forced = baton({"revoke", "nightly", "--force"});
  CHECK(forced.code == 0);
  CHECK_THAT(forced.err, Contains("can overlap the next holder's"));
  CHECK(baton({"run", "-n", "nightly", "--", "true"}).code == 0);
}

TEST_CASE_METHOD(Cli, "a revoked detached hold cannot be renewed, and ends with its TTL") {
  const Outcome outcome = shell(
      R"(handle=$($baton acquire job --ttl 1h); $baton revoke job; echo $?; $baton renew $handle; echo $?)");
  CHECK(outcome.out == "75\n76\n");
  CHECK_THAT(outcome.err, Contains("is detached, so nobody can be told") && Contains("ends in 59m"));
  CHECK(baton({"run", "-n", "job", "--", "true"}).code == 75);
}

TEST_CASE_METHOD(Cli, "list names the holder that is dead") {
  Process alive = start({"--label", "alive", "run", "pool", "--limit", "3", "-c", "read line"});
  Process dead =
      start({"--label", "dead", "--session-timeout", "1m", "run", "pool", "--limit", "3", "-c", "read line"});
  broker.await_holders("pool", 2);
  CHECK(baton({"list"}).err.empty());
  dead.signal(SIGKILL);
  await("the news",
        [&] { return contains(baton({"list"}).err, "of 'dead' is disconnected, and passes on within"); });
  CHECK_THAT(baton({"list"}).err, !Contains("alive"));
}

TEST_CASE_METHOD(Cli,
                 "pause stops new deploys and waits for the running ones, and resume starts them again") {
  Process running = start({"run", "deploy/web", "-c", "echo started; read line"});
  await_output(running, "started");
  CHECK(baton({"pause", "deploy/", "--reason", "new \x1b[1mdisks", "--wait", "-w", "200ms"}).code == 75);
  Process pausing = start({"pause", "deploy/", "--wait"});
  await_message(pausing, "waiting while it has a hold, of 'deploy/web'");

  const std::string why = R"(is paused: new \x1b[1mdisks)";
  Process queued = start({"run", "deploy/db", "--", "echo", "ran"});
  Process polling = start({"run", "deploy/db", "--poll", "50ms", "--", "true"});
  await_message(queued, why);
  await_message(polling, why);
  const Outcome tried = baton({"run", "-n", "deploy/cache", "--", "true"});
  CHECK(tried.code == 75);
  CHECK_THAT(tried.err, Contains(why));
  CHECK_THAT(baton({"list", "deploy/none"}).err, Contains("'deploy/' is paused by") && Contains("disks"));
  CHECK(shell("$baton list deploy/db --json | jq -r .[0].pause.prefix").out == "deploy/\n");
  CHECK(baton({"run", "-n", "deployment", "--", "true"}).code == 0);

  running.write_input("done\n");
  CHECK(pausing.wait() == 0);
  broker.restart();
  CHECK_THAT(baton({"pause"}).out, Contains("deploy/") && Contains("disks"));
  const Outcome slip = baton({"resume", "deploy"});
  CHECK(slip.code == 1);
  CHECK_THAT(slip.err, Contains("'deploy' was not paused") && Contains("but 'deploy/' is paused"));
  CHECK(queued.out().empty());

  CHECK(baton({"resume", "deploy/"}).code == 0);
  CHECK(queued.wait() == 0);
  CHECK(polling.wait() == 0);
  CHECK(polling.err() == "baton: waiting for 'deploy/db': 'deploy/' " + why + "\n");
  CHECK(baton({"resume", "deploy/"}).code == 0);
}

TEST_CASE_METHOD(Cli, "a pause needs its prefix, and its wait ends if it is resumed") {
  CHECK(baton({"pause", "--reason", "forgot the prefix"}).code == 64);
  CHECK(baton({"pause", "a", "--reason", std::string(257, 'x')}).code == 64);
  CHECK(baton({"resume"}).code == 64);
  CHECK(broker.client().pauses().empty());

  REQUIRE(baton({"acquire", "job"}).code == 0);
  Process pausing = start({"pause", "", "--wait"});
  await_message(pausing, "waiting while");
  CHECK(baton({"run", "-n", "anything", "--", "true"}).code == 75);
  REQUIRE(baton({"resume", ""}).code == 0);
  CHECK(pausing.wait() == 75);
  CHECK_THAT(pausing.err(), Contains("is not paused, so it may never drain"));
}

}  // namespace baton::test
