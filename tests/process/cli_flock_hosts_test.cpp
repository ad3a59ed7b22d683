// What `baton flock` adds to flock(1): other hosts, outages, and a lock that can be lost.
#include <csignal>

#include "tests/process/cli.h"

namespace baton::test {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

struct Flock : Cli {
  [[nodiscard]] Process hold_locally() const {
    ProcessOptions settings = options();
    settings.keep_input_open = true;
    return Process({"flock", "f", "-c", "echo held; read line"}, settings);
  }

  // Leaves `sleep` in the background, and returns its id. The shell reads both outputs to their end.
  [[nodiscard]] pid_t leave_child(const std::string& words, const std::string& redirections = "") {
    caller.emplace(Words{"sh", "-c",
                         "echo $(\"$baton\" " + words + " f -c 'sleep 60 >&- 2>&- " + redirections +
                             " & echo $!; exit 3' 2>" + errors + "; echo $?)"},
                   options());
    REQUIRE(caller->wait() == 0);
    REQUIRE_THAT(caller->out(), Catch::EndsWith(" 3\n"));
    return std::stoi(caller->out());
  }

  const std::string name = canonical(folder.path()) / "f";
  std::string errors = "&1";
  std::optional<Process> caller;
};

TEST_CASE_METHOD(Flock, "baton flock waits for another host, and leaves the file unlocked meanwhile") {
  Client other_host = broker.client();
  Lock lock = other_host.acquire(name);
  const Outcome busy = baton({"flock", "-n", "f", "echo", "ran"});
  CHECK(busy.code == 1);
  CHECK(busy.out + busy.err == "");

  Process waiter = start({"/usr/bin/flock", "f", "printenv", "BATON_LOCK"});
  broker.await_waiters(name, 1);
  CHECK(shell("flock -n f true").code == 0);
  lock.release();
  CHECK(waiter.wait() == 0);
  CHECK(waiter.out() == name + "\n");
  CHECK(is_free(name));
}

TEST_CASE_METHOD(Flock, "baton flock has one timeout for both locks") {
  Client other_host = broker.client();
  Lock lock = other_host.acquire(name);
  Process local = hold_locally();
  await_output(local, "held");

  const auto start_time = std::chrono::steady_clock::now();
  Process waiter = start({"flock", "-w", "2", "f", "echo", "ran"});
  await("most of the timeout", [&] {
    const auto waiters = broker.inspect(name).waiters;
    return !waiters.empty() && waiters.front().waited > 1200ms;
  });
  lock.release();
  CHECK(waiter.wait() == 1);
  CHECK(std::chrono::steady_clock::now() - start_time >= 2s);
  CHECK(std::chrono::steady_clock::now() - start_time < 3200ms);
  CHECK(waiter.out().empty());
  CHECK(is_free(name));
}

TEST_CASE_METHOD(Flock, "baton flock's wait for the local lock ends with a release, a signal or an outage") {
  Process local = hold_locally();
  await_output(local, "held");
  Process waiter = start({"--session-timeout", "2s", "--connect-timeout", "1s", "flock", "f", "-c",
                          R"("$baton" check "$BATON_LOCK" "$BATON_TOKEN" && ! flock -n f true)"});
  broker.await_holders(name, 1);

  SECTION("a release") {
    local.close_input();
    CHECK(waiter.wait() == 0);
  }
  SECTION("a release after an eviction") {
    const std::uint64_t first = broker.inspect(name).holders.front().token;
    broker.client().evict(name);
    await("a new grant", [&] {
      const auto holders = broker.inspect(name).holders;
      return !holders.empty() && holders.front().token != first;
    });
    local.close_input();
    CHECK(waiter.wait() == 0);
  }
  SECTION("a signal") {
    CHECK(waiter.end_with(SIGTERM) == 128 + SIGTERM);
    CHECK(is_free(name));
  }
  SECTION("an outage") {
    broker.kill();
    CHECK(waiter.wait() == 69);
  }
}

TEST_CASE_METHOD(Flock, "to baton flock, an outage is never a busy lock") {
  broker.kill();
  for (const std::string wait : {"-n", "-w0.1", "-x"}) {
    const Outcome outcome = baton({"--connect-timeout=200ms", "flock", wait, "-E0", "f", "echo", "ran"});
    CHECK(outcome.code == 69);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, Contains(broker.address()));
  }
}

TEST_CASE_METHOD(Flock, "baton flock passes on signals, and its command does not outlive it") {
  Process holder = start({"--session-timeout", "2s", "flock", "-F", "f", "sh", "-c",
                          "trap 'exit 7' USR1; { exec 3>&-; echo $$; exec sleep 60; } & wait"});
  await_output(holder, "\n");
  SECTION("a signal") {
    CHECK(holder.end_with(SIGUSR1) == 7);
    CHECK(is_free(name));
  }
  SECTION("a kill") {
    holder.signal(SIGKILL);
    broker.await_holders(name, 0);
    CHECK_FALSE(is_running(std::stoi(holder.out())));
  }
  SECTION("an eviction") {
    broker.client().evict(name);
    CHECK(holder.wait() == 76);
    CHECK_FALSE(is_running(std::stoi(holder.out())));
  }
}

TEST_CASE_METHOD(Flock, "baton flock returns with its command, whose background child keeps the lock") {
  const pid_t child = leave_child("--session-timeout 1s flock");
  CHECK(throughout(1200ms, [&] { return is_running(child) && !is_free(name); }));
  CHECK(shell("flock -n f true").code == 1);
  REQUIRE(kill(child, SIGKILL) == 0);
  CHECK(eventually([&] { return is_free(name); }));
}

TEST_CASE_METHOD(Flock, "a background child that keeps baton flock's lock is stopped before the next grant") {
  errors = "log";
  const pid_t child = leave_child("flock");
  const std::string label = broker.inspect(name).holders.at(0).label;
  const bool evicted = GENERATE(true, false);
  if (evicted) {
    broker.client().evict(name);
  } else {
    REQUIRE(kill(std::stoi(label.substr(label.rfind(':') + 1)), SIGTERM) == 0);
  }
  broker.await_holders(name, 0);
  CHECK_FALSE(is_running(child));
  CHECK(eventually(
      [&] { return contains(read_file(folder / "log"), "stopped the processes that the command"); }));
}

TEST_CASE_METHOD(Flock, "a background child that lacks the descriptor is spared, and keeps no lock") {
  const pid_t child = GENERATE(true, false) ? leave_child("flock -o") : leave_child("flock", "3>&-");
  CHECK(eventually([&] { return is_free(name); }));
  CHECK(is_running(child));
  CHECK(shell("flock -n f true").code == 0);
}

TEST_CASE_METHOD(Flock, "baton flock names a path that is too long for a name, and tells two such apart") {
  std::string deep = ".";
  for (int level = 0; level < 6; ++level) deep += "/" + std::string(200, 'd');
  create_directories(folder / deep);
  const auto name_of = [&](const std::string& file) {
    return baton({"flock", file, "printenv", "BATON_LOCK"}).out;
  };
  const std::string one = name_of(deep + "/one");
  CHECK(one.size() == 1024 + 1);
  CHECK(one == name_of(folder / deep / "one"));
  CHECK(one != name_of(deep + "/other"));
}

TEST_CASE_METHOD(Flock, "baton flock refuses a descriptor, with a line that makes a script lock itself") {
  const Outcome refusal = shell(R"(exec 9>f; "$baton" flock -n 9)");
  CHECK(refusal.code == 64);
  const std::string line = refusal.err.substr(refusal.err.find('\n') + 1);
  CHECK_THAT(read_file(BATON_SOURCE_DIR "/docs/switching.md"), Contains(line));

  write_file(folder / "f",
             "#!/bin/sh -eu\n" + line + R"(echo "$BATON_LOCK $# $1"; FLOCKER= "$0" || echo busy $?)");
  // No more of an environment than cron gives.
  const Outcome outcome =
      shell(R"(chmod +x f; env -i PATH="${baton%/*}:/usr/bin:/bin" BATON_BROKER="$BATON_BROKER" ./f 'a b')");
  CHECK(outcome.out == name + " 1 a b\nbusy 1\n");
  CHECK(outcome.err.empty());
}

// The file cannot be opened, so that no test reaches for the default broker.
TEST_CASE_METHOD(Flock, "baton flock warns if it was given no broker, as under cron") {
  CHECK_THAT(shell(R"(env -u BATON_BROKER "$baton" flock missing/f true)").err,
             Contains("BATON_BROKER is not set"));
  CHECK_THAT(
      shell(R"(env -u BATON_BROKER "$baton" --broker "$BATON_BROKER" --label flock flock missing/f true)")
          .err,
      Contains("missing/f") && !Contains("BATON_BROKER"));
}

}  // namespace
}  // namespace baton::test
