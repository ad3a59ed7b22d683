// `baton run` while the lock is kept: exit codes, what the command inherits, waiting and signals.
#include <fcntl.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "tests/process/cli.h"

namespace baton::test {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

// Shell text that runs as the leader of a session on a terminal of its own.
class Terminal {
 public:
  Terminal(const Cli& cli, const std::string& text)
      : process_({"sh", "-c", "exec <>" + unlock() + " >&0 2>&0; " + text}, cli.options()) {}

  void type(const std::string& keys) { REQUIRE(write(master_.get(), keys.data(), keys.size()) > 0); }
  void hang_up() { master_ = Fd(); }
  Process& process() { return process_; }

  bool shows(const std::string& part) {
    return eventually([&] {
      std::array<char, 1024> buffer{};
      screen_.append(buffer.data(), std::max<ssize_t>(read(master_.get(), buffer.data(), buffer.size()), 0));
      return contains(screen_, part);
    });
  }

 private:
  std::string unlock() {
    REQUIRE(unlockpt(master_.get()) == 0);
    return ptsname(master_.get());
  }

  Fd master_{posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)};
  Process process_;
  std::string screen_;
};

TEST_CASE_METHOD(Cli, "baton run exits as its command did, and frees the lock first") {
  write_file(folder / "plain", "not a program");
  CHECK(baton({"run", "-n", "job", "--", "true"}).code == 0);
  CHECK(baton({"run", "-n", "job", "-c", "exit 42"}).code == 42);
  CHECK(baton({"run", "-n", "job", "-c", "kill -KILL $$"}).code == 128 + SIGKILL);
  CHECK(baton({"run", "-n", "job", "--", "./plain"}).code == 126);

  const Outcome missing = baton({"run", "-n", "job", "--", "./missing"});
  CHECK(missing.code == 127);
  CHECK_THAT(missing.err, Contains("'./missing': No such file"));
  CHECK(is_free("job"));
}

TEST_CASE_METHOD(Cli, "baton run passes on arguments, streams, the name and the token") {
  CHECK(baton({"run", "job", "--", "printf", "<%s>", "[a,b]", "", "--", "--json"}).out ==
        "<[a,b]><><--><--json>");
  CHECK(baton({"run", "--", "-n", "--", "printenv", "BATON_LOCK"}).out == "-n\n");
  CHECK(baton({"run", "list", "--", "printenv", "BATON_LOCK"}).out == "list\n");

  const Outcome nested = shell(R"(echo in | "$baton" run outer -- "$baton" run inner -c '
      cat; echo $BATON_LOCK >&2; "$baton" check inner $BATON_TOKEN')");
  CHECK(nested.code == 0);
  CHECK(nested.out == "in\n");
  CHECK(nested.err == "inner\n");
}

TEST_CASE_METHOD(Cli, "baton run warns when it takes a command for a lock's name") {
  const Outcome misread = baton({"run", "job", "sh", "-c", "echo $BATON_LOCK", "x"});
  CHECK(misread.out == "job sh x\n");
  CHECK_THAT(misread.err, Contains("'job', 'sh', 'x'") && Contains("after --") && Contains("baton flock"));
  CHECK_THAT(baton({"run", "job", "/bin/sh", "-c", "true"}).err, Contains("baton flock"));
  CHECK(baton({"run", "account/1", "account/2", "-c", "true"}).err.empty());
  CHECK(baton({"run", "sh", "-c", "true"}).err.empty());
  CHECK(baton({"run", "job", "sh", "--", "true"}).err.empty());
}

TEST_CASE_METHOD(Cli, "the default label has the command's base name, cut to fit, and not its arguments") {
  const auto label_of = [&](const Words& words) {
    Process holder = start(words);
    await_output(holder, "ready");
    std::string label = broker.client().list().at(0).holders.at(0).label;
    holder.write_input("\n");
    CHECK(holder.wait() == 0);
    return label;
  };
  const std::string text = "echo ready; read secret";
  CHECK_THAT(label_of({"run", "job", "--", "/bin/sh", "-c", text}), Catch::Matches(R"(\S+@\S+:\d+ sh)"));
  CHECK_THAT(label_of({"flock", "job", "sh", "-c", text}), Catch::Matches(R"(\S+@\S+:\d+ sh)"));
  CHECK(label_of({"run", "--label", "mine", "job", "-c", text}) == "mine");

  for (std::string name : {"./", "./x"}) {
    while (name.size() < 254) name += "é";
    std::filesystem::create_symlink("/bin/sh", folder / name);
    const std::string label = label_of({"run", "job", "--", name, "-c", text});
    CHECK((label.size() == 255 || label.size() == 256));
    CHECK(label.ends_with("é"));
  }
}

TEST_CASE_METHOD(Cli, "baton run leaves its command the descriptors and signals that it was given") {
  const std::string setting = GENERATE("", "trap '' HUP; exec 7</dev/null;");
  for (const std::string probe : {"ls /proc/self/fd", "grep -E 'Sig(Blk|Ign)' /proc/self/status"}) {
    const Outcome direct = shell(setting + "exec " + probe);
    REQUIRE(direct.code == 0);
    CHECK(shell(setting + "exec \"$baton\" run job -- " + probe).out == direct.out);
  }
  CHECK(shell(R"(env --ignore-signal=CHLD "$baton" run job -c 'exit 42' <&- >&- 2>&-)").code == 42);
}

TEST_CASE_METHOD(Cli, "baton run does not start its command if the lock is busy") {
  Client client = broker.client();
  const Lock lock = client.acquire("job");

  const Outcome busy = baton({"run", "-n", "job", "-c", "echo ran"});
  CHECK(busy.code == 75);
  CHECK(busy.out.empty());
  CHECK_THAT(busy.err, Contains("'job'"));
  CHECK(baton({"run", "-w", "0", "job", "--", "true"}).code == 75);
  CHECK(baton({"run", "-w", "100ms", "--poll", "20ms", "-E", "9", "job", "--", "true"}).code == 9);

  const auto start = std::chrono::steady_clock::now();
  const Outcome quiet = baton({"run", "-w", "0.2", "-E0", "job", "-c", "echo ran"});
  CHECK(std::chrono::steady_clock::now() - start >= 200ms);
  CHECK(quiet.code == 0);
  CHECK(quiet.out + quiet.err == "");
  CHECK(broker.inspect("job").waiters.empty());
}

TEST_CASE_METHOD(Cli, "baton run serves waiters in order, and a poller after them") {
  Client client = broker.client();
  Lock lock = client.acquire("job");
  Process poller = start({"run", "--poll", "20ms", "job", "-c", "echo poller >> order"});
  Process first = start({"run", "job", "-c", "echo first >> order"});
  broker.await_waiters("job", 1);
  Process second = start({"run", "-x", "job", "-c", "echo second >> order"});
  broker.await_waiters("job", 2);

  lock.release();
  for (Process* process : {&first, &second, &poller}) CHECK(process->wait() == 0);
  CHECK(read_file(folder / "order") == "first\nsecond\npoller\n");
}

TEST_CASE_METHOD(Cli, "baton run with a minimum hold runs a short job once across hosts") {
  const Words job = {"run", "-n", "--min-hold", "30s", "nightly", "-c", "echo ran >> runs"};
  CHECK(baton(job).code == 0);
  CHECK(baton(job).code == 75);
  broker.restart();
  CHECK(baton(job).code == 75);
  CHECK(read_file(folder / "runs") == "ran\n");
}

TEST_CASE_METHOD(Cli, "baton run forwards a signal, and keeps the lock until the command exits") {
  const int number = GENERATE(SIGHUP, SIGINT, SIGTERM, SIGUSR1);
  const std::string trap = "trap 'echo caught; read line; exit 7' " + std::to_string(number);
  Process holder = start({"run", "job", "-c", trap + "; sleep 60 & echo ready; wait"});
  await_output(holder, "ready");

  holder.signal(number);
  await_output(holder, "caught");
  CHECK(baton({"run", "-n", "job", "--", "true"}).code == 75);
  holder.close_input();
  CHECK(holder.wait() == 7);
  CHECK(is_free("job"));
}

TEST_CASE_METHOD(Cli, "a signal ends baton's wait, and leaves nothing held or queued") {
  const Words words = GENERATE(Words{"run", "job", "-c", "echo ran"}, Words{"acquire", "job"});
  const bool grant_in_flight = GENERATE(false, true);
  Client client = broker.client();
  Lock lock = client.acquire("job");
  Process waiter = start(words);
  broker.await_waiters("job", 1);

  waiter.pause();
  if (grant_in_flight) lock.release();
  waiter.signal(SIGTERM);
  waiter.resume();
  CHECK(waiter.wait() == 128 + SIGTERM);
  CHECK(waiter.out().empty());
  lock.release();
  CHECK(is_free("job"));
}

TEST_CASE_METHOD(Cli, "on a terminal, baton's wait shows the holder and the place in the queue") {
  Client client = broker.client({.label = "alice\x1b[2J"});
  const Lock lock = client.acquire("job");
  Process first = start({"run", "job", "--", "true"});
  broker.await_waiters("job", 1);

  Terminal terminal(*this, R"(exec "$baton" run job -- true)");
  CHECK(terminal.shows(R"(waiting for 'job': held by 'alice\x1b[2J', place 2 in the queue)"));
  CHECK(first.err().empty());
  terminal.type("\x03");
  CHECK(terminal.process().wait() == 128 + SIGINT);
  CHECK(broker.inspect("job").waiters.size() == 1);
}

TEST_CASE_METHOD(Cli, "baton run's command reads the terminal, and gets Ctrl-C once") {
  write_file(folder / "job", R"(read word </dev/tty
      count=0
      trap 'count=$((count + 1)); echo interrupted' INT
      trap 'exit $count' TERM
      sleep 60 &
      echo "got $word"
      wait; wait; wait)");
  Terminal terminal(*this, R"(exec "$baton" run job -- sh ./job)");
  terminal.type("hello\n");
  REQUIRE(terminal.shows("got hello"));

  // With baton frozen, a second INT could not merge with the first. It would come before the TERM.
  terminal.process().pause();
  terminal.type("\x03");
  REQUIRE(terminal.shows("interrupted"));
  terminal.process().resume();
  terminal.process().signal(SIGTERM);
  CHECK(terminal.process().wait() == 1);
}

TEST_CASE_METHOD(Cli, "baton run forwards the terminal's signals that miss its command") {
  Terminal terminal(*this, R"(exec "$baton" run job -- setsid sh -c 'echo ready; exec sleep 60')");
  REQUIRE(terminal.shows("ready"));
  SECTION("Ctrl-C") {
    terminal.type("\x03");
    CHECK(terminal.process().wait() == 128 + SIGINT);
  }
  SECTION("a hang-up") {
    terminal.hang_up();
    CHECK(terminal.process().wait() == 128 + SIGHUP);
  }
  CHECK(is_free("job"));
}

}  // namespace
}  // namespace baton::test
