// `baton run` when the lock cannot be kept: the command is gone before anyone else is granted.
#include <csignal>
#include <sstream>

#include "tests/process/cli.h"
#include "tests/support/proxy.h"

namespace baton::test {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

// The command outlives TERM. So does one descendant, which has a session of its own and a name meant
// to confuse a reader of /proc. Another has lost its parent.
constexpr const char* stubborn_family = R"sh(
    trap 'echo TERM' TERM
    ln -s "$(command -v sh)" 'x) S 1 '
    setsid './x) S 1 ' -c 'trap "" TERM; echo $$ >> pids; sleep 60; exit' &
    (sh -c 'echo $$ >> pids; exec sleep 60' &)
    echo $PPID > guardian
    echo $$ >> pids
    wait; wait)sh";

struct Guarded : Cli {
  // Returns once the whole family runs.
  Process& hold(Words words) {
    words.insert(words.begin(), {program("baton"), "run", "job", "-c", stubborn_family});
    holder.emplace(words, options());
    await("the command's family", [&] { return survivors() == 3; });
    return *holder;
  }

  [[nodiscard]] int survivors() const {
    std::istringstream pids(read_file(folder / "pids"));
    int count = 0;
    for (pid_t pid = 0; pids >> pid;) count += is_running(pid) ? 1 : 0;
    return count;
  }

  [[nodiscard]] int survivors_at_next_grant() const {
    Client rival = broker.client();
    const Lock lock = rival.acquire("job", {.timeout = patience});
    return survivors();
  }

  [[nodiscard]] pid_t guardian() const { return std::stoi(read_file(folder / "guardian")); }

  std::optional<Process> holder;
};

TEST_CASE_METHOD(Guarded, "a killed baton's command is gone before the next grant") {
  const Words words = GENERATE(Words{"--session-timeout", "2s"}, Words{"--release-on-disconnect"});
  hold(words).signal(SIGKILL);
  CHECK(survivors_at_next_grant() == 0);
  CHECK(holder->out() == "TERM\n");
}

TEST_CASE_METHOD(Guarded, "killing baton's process group does not spare descendants outside it") {
  REQUIRE(kill(-hold({"--session-timeout", "2s", "--release-on-disconnect"}).pid(), SIGKILL) == 0);
  CHECK(survivors_at_next_grant() == 0);
}

TEST_CASE_METHOD(Guarded, "a frozen baton's command is gone before the next grant") {
  hold({"--session-timeout", "2s"}).pause();
  CHECK(survivors_at_next_grant() == 0);
  CHECK(holder->out() == "TERM\n");
  holder->resume();
  CHECK(holder->wait() == 76);
}

TEST_CASE_METHOD(Guarded, "a cut-off baton's command is gone before the next grant") {
  Proxy proxy(broker.port());
  hold({"--session-timeout", "2s", "--broker", proxy.address()});
  proxy.blackhole();
  CHECK(survivors_at_next_grant() == 0);
  CHECK(holder->out() == "TERM\n");
  CHECK(holder->wait() == 76);
  CHECK_THAT(holder->err(), Contains("lost 'job'"));
}

TEST_CASE_METHOD(Guarded, "an evicted baton's command is gone before the next grant") {
  hold({});
  CHECK(baton({"evict", "job", "--json"}).out == "{\"name\":\"job\",\"evicted\":1}\n");
  CHECK(survivors_at_next_grant() == 0);
  CHECK(holder->out() == "TERM\n");
  CHECK(holder->wait() == 76);
}

TEST_CASE_METHOD(Guarded, "baton run's command gets most of its TTL, and is gone before the next grant") {
  const auto start = std::chrono::steady_clock::now();
  hold({"--ttl", "2s"});
  await_output(*holder, "TERM");
  CHECK(std::chrono::steady_clock::now() - start > 1700ms);
  CHECK(survivors_at_next_grant() == 0);
  CHECK(holder->wait() == 76);
  CHECK_THAT(holder->err(), Contains("--ttl of 2s ran out"));
}

TEST_CASE_METHOD(Guarded, "baton stops the command itself if its guardian is killed") {
  hold({"--session-timeout", "2s"});
  REQUIRE(kill(guardian(), SIGKILL) == 0);
  CHECK(survivors_at_next_grant() == 0);
  CHECK(holder->wait() == 76);
  CHECK_THAT(holder->err(), Contains("guardian"));
}

TEST_CASE_METHOD(Guarded, "baton run's command is left alone through heartbeats and a broker restart") {
  hold({"--session-timeout", "3s"});
  broker.restart();
  CHECK(throughout(3200ms, [&] { return survivors() == 3; }));
  CHECK(holder->out().empty());
  CHECK(baton({"run", "-n", "job", "--", "true"}).code == 75);
}

TEST_CASE_METHOD(Cli, "baton run stops what its command leaves behind, unless told not to") {
  const Outcome stopped = baton({"run", "job", "-c", "sleep 60 & echo $!; exit 3"});
  CHECK(stopped.code == 3);
  CHECK_FALSE(is_running(std::stoi(stopped.out)));
  CHECK_THAT(stopped.err, Contains("--leave-running"));

  Process spared = start({"run", "--leave-running", "job", "-c", "sleep 60 & echo $!"});
  CHECK(spared.wait() == 0);
  CHECK(is_running(std::stoi(spared.out())));
  CHECK(is_free("job"));
}

}  // namespace
}  // namespace baton::test
