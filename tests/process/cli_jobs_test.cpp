// Pools, priorities, rates, running once, newest-wins and adoption, from a shell.
#include "tests/process/cli.h"

namespace baton::test {
namespace {

using Catch::Contains;

TEST_CASE_METHOD(Cli, "a command is told its slots, and list and define show the pool") {
  REQUIRE(baton({"define", "gpus", "--items", " a, b ,c,d\r", "--max-waiters", "1"}).code == 0);
  Process two = start({"run", "gpus", "--permits", "2", "-c", R"(echo "[$BATON_SLOT]"; read line)"});
  await_output(two, "[a,b]");
  CHECK(shell(R"($baton acquire gpus --permits 1 --json | jq -c .slots)").out == "[\"c\"]\n");
  Process waiter =
      start({"run", "gpus", "--permits", "3", "--priority", "-5", "--", "printenv", "BATON_SLOT"});
  broker.await_waiters("gpus", 1);

  const Outcome turned_away = baton({"run", "gpus", "--", "true"});
  CHECK(turned_away.code == 75);
  CHECK_THAT(turned_away.err, Contains("queue of 'gpus' is full"));
  CHECK_THAT(baton({"list"}).out, Contains("slots a,b") && Contains("3 permits; priority -5"));
  CHECK(
      shell("$baton list --json | jq -c '.[0] | [.holders[].slots, .waiters[0].permits, .definition.limit]'")
          .out == "[[\"a\",\"b\"],[\"c\"],3,4]\n");
  CHECK(baton({"define", "--json"}).out ==
        R"([{"name":"gpus","limit":4,"items":["a","b","c","d"],"rate":null,"max_waiters":1}])"
        "\n");

  CHECK_THAT(baton({"define", "gpus", "--items", "a,b,c,d,e,f"}).err,
             Contains("no longer has its --max-waiters 1"));
  CHECK(waiter.wait() == 0);
  CHECK(waiter.out() == "d,e,f\n");
  CHECK(baton({"undefine", "gpus"}).code == 0);
  CHECK_THAT(baton({"define", "gp"}).err, Contains("no name that is defined starts with 'gp'"));
}

TEST_CASE_METHOD(Cli, "a semaphore's holders get the lowest free number, and other holders get no slot") {
  Process first = start({"run", "pool", "--limit", "3", "-c", R"(echo "[$BATON_SLOT]"; read line)"});
  await_output(first, "[0]");
  CHECK(baton({"run", "pool", "other", "--limit", "3", "--", "printenv", "BATON_SLOT"}).out == "1\n0\n");
  CHECK(shell("$baton run pool --limit 3 -- $baton run inner -- printenv BATON_SLOT").code == 1);
  CHECK_THAT(baton({"list"}).out, !Contains("JOB"));
}

TEST_CASE_METHOD(Cli, "a wait on a terminal says what it is for") {
  REQUIRE(baton({"define", "gpus", "--limit", "4"}).code == 0);
  REQUIRE(baton({"acquire", "gpus", "--permits", "3"}).code == 0);
  REQUIRE(baton({"throttle", "api", "1/1h"}).code == 0);
  const auto on_terminal = [this](const std::string& words) {
    return Process({"script", "-qec", "exec $baton " + words, "/dev/null"}, [this] {
      ProcessOptions settings = options();
      settings.keep_input_open = true;
      return settings;
    }());
  };
  const Process urgent = start({"run", "gpus", "--permits", "4", "--priority", "9", "--", "true"});
  broker.await_waiters("gpus", 1);
  const Process job = on_terminal("run gpus --permits 2 -- true");
  const Process call = on_terminal("throttle api 1/h");
  await_output(job, "3 of 4 permits taken and 2 needed, place 2 in the queue, behind 1 of a higher priority");
  await_output(call, "waiting for 'api': a turn under its rate of 1/1h, place 1 in the queue");
}

TEST_CASE_METHOD(Cli, "throttle and --rate take turns under one rate") {
  const auto start_time = std::chrono::steady_clock::now();
  CHECK(shell("$baton throttle api 2/400ms && $baton run api --rate 2/400ms -- true && $baton throttle api "
              "2/400ms")
            .code == 0);
  CHECK(std::chrono::steady_clock::now() - start_time >= std::chrono::milliseconds(400));

  REQUIRE(baton({"define", "slow", "--rate", "1/1D"}).code == 0);
  CHECK(baton({"throttle", "slow"}).code == 0);
  const Outcome refused = baton({"run", "-n", "slow", "--rate", "100/1s", "--", "true"});
  CHECK(refused.code == 75);
  CHECK_THAT(refused.err, Contains("its rate allows the next grant in 23h59m"));
  CHECK(is_free("slow"));
}

TEST_CASE_METHOD(Cli, "of five hosts, one succeeds once, after a failure has let it try") {
  const std::string job = "$baton run cron --once-per 365d -c 'echo ran >> log; test $(wc -l < log) = 2'";
  const Outcome hosts = shell("for host in 1 2 3 4 5; do (" + job + "; echo $?) & done | sort");
  CHECK(hosts.out == "0\n0\n0\n0\n1\n");
  CHECK(hosts.err.empty());
  broker.restart();
  CHECK(shell(job).code == 0);
  CHECK(read_file(folder / "log") == "ran\nran\n");
  CHECK(baton({"run", "cron", "--once", "another", "--", "echo", "due"}).out == "due\n");
}

TEST_CASE_METHOD(Cli, "a job's period is that of its start, and a success is forgotten in its time") {
  const Words job = {"run", "tick", "--once-per", "200ms", "--", "echo", "ran"};
  Process holder = start({"run", "tick", "-c", "echo holding; read line"});
  await_output(holder, "holding");
  Process early = start(job);
  broker.await_waiters("tick", 1);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));  // A whole period.
  Process next = start(job);
  broker.await_waiters("tick", 2);
  holder.signal(SIGTERM);
  CHECK((early.wait() == 0 && next.wait() == 0));
  CHECK(early.out() + next.out() == "ran\nran\n");

  const Words brief = {"run", "brief", "--once", "key", "--remember", "100ms", "--", "echo", "ran"};
  CHECK(baton(brief).out == "ran\n");
  CHECK(eventually([&] { return baton(brief).out == "ran\n"; }));
}

TEST_CASE_METHOD(Cli, "a success that no broker confirms exits 69") {
  const Outcome outcome = baton({"run", "cron", "--once", "key", "--connect-timeout", "1s", "--", "kill",
                                 "-KILL", std::to_string(broker.process().pid())});
  CHECK(outcome.code == 69);
  CHECK_THAT(outcome.err, Contains("the command succeeded") && Contains("may run again"));
  broker.restart();
}

TEST_CASE_METHOD(Cli,
                 "a superseded wait exits 75, and a preempted command is stopped before the next starts") {
  Process running =
      start({"run", "deploy", "--supersede", "-c",
             "trap 'echo stopped >> log; exit' TERM; echo started; while :; do sleep 0.01; done"});
  await_output(running, "started");
  Process older = start({"run", "deploy", "--supersede", "-c", "echo older >> log"});
  broker.await_waiters("deploy", 1);

  CHECK(baton({"run", "deploy", "--preempt", "--label", "newest", "-c", "echo newest >> log"}).code == 0);
  CHECK(older.wait() == 75);
  CHECK_THAT(older.err(), Contains("superseded by a newer one, from 'newest'"));
  CHECK(running.wait() == 76);
  CHECK_THAT(running.err(), Contains("a newer run preempted it"));
  CHECK(read_file(folder / "log") == "stopped\nnewest\n");
}

TEST_CASE_METHOD(Cli, "an adopted hold keeps its token, and is freed when its worker dies") {
  const std::string handle = baton({"acquire", "job", "--limit", "1", "--ttl", "1h"}).out;
  Process worker = start({"run", "--adopt", handle, "--session-timeout", "1s", "-c",
                          R"(echo "$BATON_LOCK $BATON_SLOT $BATON_TOKEN-"; read line)"});
  await_output(worker, "job 0 " + handle.substr(0, handle.find('-') + 1));
  CHECK(baton({"run", "--adopt", handle, "--", "true"}).code == 76);
  CHECK(baton({"release", handle}).code == 76);
  CHECK_THAT(baton({"list"}).out, Contains("adopted"));
  worker.signal(SIGKILL);
  broker.await_holders("job", 0);
}

TEST_CASE_METHOD(Cli, "a slip with a job's options exits 64, with the cause") {
  const std::string handle = "1-" + std::string(32, 'a');
  const std::vector<std::pair<std::string, std::string>> slips = {
      {"run a --permits 2 -- true", "is no pool"},
      {"run a --permits 3 --limit 2 -- true", "has a limit of 2"},
      {"run a --permits 0 -- true", "from 1 to 1024"},
      {"run a --priority 101 -- true", "from -100 to 100"},
      {"run a --rate 10 -- true", "write it like 10/1s"},
      {"run a --rate 0/1s -- true", "from 1 to"},
      {"run a --once '' -- true", "key for running once is empty"},
      {"run a --once k -s -- true", "exclusive"},
      {"run a b --once k -- true", "one name"},
      {"run a --remember 1h -- true", "runs once"},
      {"acquire a --once k", "unknown option"},
      {"run a --adopt " + handle + " -- true", "in place of a name"},
      {"run --adopt " + handle + " --ttl 1s -- true", "drop --ttl"},
      {"run --adopt nonsense -- true", "not a handle"},
      {"throttle a", "has no rate"},
      {"define --limit 2", "give the name"},
      {"define a --limit 2 --items x,y", "either a limit or items"},
      {"define a --items x,x", "named twice"},
      {"define a --items ,", "at least one item"},
  };
  for (const auto& [words, cause] : slips) {
    CAPTURE(words);
    const Outcome outcome = shell("$baton " + words);
    CHECK(outcome.code == 64);
    CHECK_THAT(outcome.err, Contains(cause));
  }
}

}  // namespace
}  // namespace baton::test
