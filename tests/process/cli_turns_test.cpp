// Shared locks, permits, several names and watches, from the command line.
#include <csignal>

#include "tests/process/cli.h"

namespace baton::test {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using Catch::Matches;

TEST_CASE_METHOD(Cli, "baton run -s admits readers, and the last of -s and -x counts") {
  Process reader = start({"run", "-s", "index", "-c", "read line"});
  broker.await_holders("index", 1);
  CHECK(baton({"run", "-n", "--shared", "index", "--", "true"}).code == 0);
  CHECK(baton({"run", "-n", "index", "--", "true"}).code == 75);
  CHECK(baton({"run", "-n", "-s", "-x", "index", "--", "true"}).code == 75);
  CHECK(baton({"acquire", "-n", "-x", "-s", "index"}).code == 0);

  Process writer = start({"run", "-x", "index", "--", "true"});
  broker.await_waiters("index", 1);
  CHECK(baton({"run", "-n", "-s", "index", "--", "true"}).code == 75);
  CHECK_THAT(baton({"list"}).out, Matches("NAME.*\nindex +holding +shared .*\nindex +detached +shared .*\n"
                                          "index +waiting +exclusive .*\n"));
  CHECK_THAT(baton({"list", "--json"}).out,
             Contains(R"("mode":"shared","token")") && Contains(R"("mode":"exclusive","waited_ms")"));
}

TEST_CASE_METHOD(Cli, "baton --limit hands out that many permits, and list shows limits and values") {
  const Outcome first = baton({"acquire", "gpus", "--limit", "2", "--value", "card\n0"});
  Process second = start({"run", "gpus", "--limit", " 2\r", "-c", "read line"});
  broker.await_holders("gpus", 2);
  CHECK(baton({"run", "-n", "gpus", "--limit", "2", "--", "true"}).code == 75);
  const Outcome mismatch = baton({"run", "gpus", "--limit", "3", "--", "true"});
  CHECK(mismatch.code == 64);
  CHECK_THAT(mismatch.err, Contains("limit 2"));

  Process third = start({"run", "gpus", "--limit", "2", "--", "true"});
  broker.await_waiters("gpus", 1);
  CHECK_THAT(baton({"list"}).out, Contains("exclusive  2 ") && Contains("  card\\x0a0\n"));
  CHECK_THAT(baton({"list", "--json"}).out, Contains(R"("limit":2,"value":"card\n0","slots":["0"]})") &&
                                                Contains(R"("connected":true,"limit":2})"));
  CHECK(baton({"release", first.out}).code == 0);
  CHECK(third.wait() == 0);
}

TEST_CASE_METHOD(Cli, "baton run gives its command a line for each name") {
  const Outcome outcome = baton({"run", "b", "[x,y]", "-n", "list", "b", "--", "sh", "-c", R"(
      echo "$BATON_LOCK" | tee names
      echo "$BATON_TOKEN" | paste names - | while read -r name token; do
        "$baton" check "$name" "$token" && echo held
      done)"});
  CHECK(outcome.code == 0);
  CHECK(outcome.out == "b\n[x,y]\nlist\nb\nheld\nheld\nheld\nheld\n");
  CHECK(baton({"list", "--json"}).out == "[]\n");
}

TEST_CASE_METHOD(Cli, "baton run takes all its names or none") {
  const Outcome taken = baton({"acquire", "b"});
  CHECK(baton({"run", "-n", "a", "b", "--", "true"}).code == 75);
  const Outcome late = baton({"run", "-w", "200ms", "a", "b", "--", "true"});
  CHECK(late.code == 75);
  CHECK_THAT(late.err, Contains("'b'"));
  CHECK(is_free("a"));

  Process forwards = start({"run", "a", "b", "--", "true"});
  Process backwards = start({"run", "b", "a", "--", "true"});
  broker.await_waiters("b", 2);
  CHECK(broker.inspect("a").holders.empty());
  CHECK(baton({"release", taken.out}).code == 0);
  CHECK(forwards.wait() == 0);
  CHECK(backwards.wait() == 0);
}

TEST_CASE_METHOD(Cli, "losing any of baton run's names stops the command") {
  Process holder = start({"run", "a", "b", "-c", "echo started; read line"});
  await_output(holder, "started");
  CHECK(baton({"evict", GENERATE("a", "b")}).code == 0);
  CHECK(holder.wait() == 76);
  CHECK_THAT(holder.err(), Contains("lost 'a', 'b' and stopped the command"));
  CHECK(baton({"run", "b", "a", "--", "true"}).code == 0);
}

TEST_CASE_METHOD(Cli, "baton watch prints the present state and each change, across a broker crash") {
  const Outcome first = baton({"acquire", "leader", "--label", "a\x1b", "--value", "x\ny"});
  Process text = start({"watch", "leader"});
  Process json = start({"watch", "leader", "--json"});
  await_output(text, "\n");
  await_output(json, "\n");
  CHECK(baton({"release", first.out}).code == 0);
  await_output(text, "free\n");
  await_output(json, "[]}\n");
  broker.restart();
  CHECK(baton({"acquire", "leader", "-s", "--label", "b"}).code == 0);
  await_output(text, "'b'");
  await_output(json, R"("b")");

  text.signal(SIGTERM);
  json.signal(SIGINT);
  CHECK(text.wait() == 128 + SIGTERM);
  CHECK(json.wait() == 128 + SIGINT);
  CHECK(text.err() + json.err() == "");
  CHECK_THAT(text.out(), Matches(R"(held by 'a\\x1b', exclusive, token \d+, value 'x\\x0ay'\n)"
                                 R"(free\nheld by 'b', shared, token \d+\n)"));
  CHECK_THAT(json.out(),
             Matches(R"(\{"name":"leader","holders":\[\{"label":"a\\u001b".*"value":"x\\ny"\}\]\}\n)"
                     R"(\{"name":"leader","holders":\[\]\}\n.*"mode":"shared".*\n)"));
}

TEST_CASE_METHOD(Cli, "baton watch ends when its reader does, without waiting for a change") {
  const Outcome outcome = shell(R"({ "$baton" watch leader; echo "exit $?" >&2; } | head -n 1)");
  CHECK(outcome.out == "free\n");
  CHECK(outcome.err == "exit 0\n");
  CHECK(shell(R"("$baton" watch leader >/dev/full)").code == 71);
}

}  // namespace
}  // namespace baton::test
