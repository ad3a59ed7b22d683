// `baton --majority`, over three independent brokers.
#include <array>

#include "tests/process/cli.h"
#include "tests/support/proxy.h"

namespace baton::test {
namespace {

using Catch::Contains;

// With a small cap, the brokers soon grow old enough for two of them to be a majority.
struct CliMajority {
  static Broker voter() {
    return Broker({.args = {"--max-session-timeout", "2s", "--max-earlier-session-timeout", "2s"}});
  }

  [[nodiscard]] Words command(const Words& words) const {
    Words all{program("baton"), "--session-timeout", "2s"};
    for (const Broker& broker : brokers) all.insert(all.end(), {"--majority", broker.address()});
    all.insert(all.end(), words.begin(), words.end());
    return all;
  }

  // The flag must beat the variable.
  [[nodiscard]] Outcome baton(const Words& words) const {
    return run(command(words), {.env = {{"BATON_BROKER", brokers[0].address()}}});
  }

  [[nodiscard]] Process start_holder() const {
    return Process(command({"run", "job", "-c", R"(echo "$BATON_TOKEN"; read line)"}),
                   {.keep_input_open = true});
  }

  std::array<Broker, 3> brokers{voter(), voter(), voter()};
};

TEST_CASE_METHOD(CliMajority, "baton --majority takes turns, and outlives a minority") {
  Process holder = start_holder();
  await_output(holder, "\n");
  CHECK(baton({"check", "job", holder.out()}).code == 0);
  CHECK(baton({"run", "-n", "job", "--", "true"}).code == 75);

  brokers[0].kill();
  CHECK(baton({"run", "-n", "job", "--", "true"}).code == 75);
  Process next = start_holder();
  brokers[1].await_waiters("job", 1);
  holder.write_input("\n");
  CHECK(holder.wait() == 0);
  await_output(next, "\n");
  CHECK(std::stoull(next.out()) > std::stoull(holder.out()));
}

TEST_CASE_METHOD(CliMajority, "without a majority, baton stops its command, and then exits 69") {
  Process holder = start_holder();
  await_output(holder, "\n");
  brokers[1].kill();
  brokers[2].kill();
  CHECK(holder.wait() == 76);

  const Outcome outcome =
      baton({"run", "-n", "-E", "0", "--connect-timeout", "300ms", "job", "-c", "echo ran"});
  CHECK(outcome.code == 69);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, Contains("majority"));
}

TEST_CASE_METHOD(CliMajority,
                 "cut from one broker and evicted on another, a command is gone before both grant") {
  Proxy link(brokers[0].port());
  Process holder({program("baton"), "--session-timeout", "2s", "--majority", link.address(), "--majority",
                  brokers[1].address(), "--majority", brokers[2].address(), "run", "job", "-c",
                  "trap '' TERM; echo $$; exec sleep 60"});
  await_output(holder, "\n");
  for (const Broker& broker : brokers) broker.await_holders("job", 1);
  // The rival queues first, so that the holder cannot win its vote back.
  const Process rival({program("baton"), "--session-timeout", "2s", "--broker", brokers[1].address(), "run",
                       "job", "-c", "echo in; sleep 60"});
  brokers[1].await_waiters("job", 1);
  Client operator_client = brokers[1].client({.session_timeout = std::chrono::seconds(2)});
  Client other_rival = brokers[0].client({.session_timeout = std::chrono::seconds(2)});

  link.blackhole();
  REQUIRE(operator_client.evict("job") == 1);
  const Lock second_vote = other_rival.acquire("job", {.timeout = patience});
  await_output(rival, "in");
  CHECK_FALSE(is_running(std::stoi(holder.out())));
  CHECK(holder.wait() == 76);
}

TEST_CASE_METHOD(CliMajority, "a nested baton --majority on its parent's name warns of the cycle") {
  Words words{"run", "job", "--"};
  for (const std::string& word : command({"run", "job", "--", "true"})) words.push_back(word);
  const Process outer(command(words));
  await_message(outer, "waits for 'job', whose holder started this process");
  CHECK(outer.running());
}

TEST_CASE_METHOD(CliMajority,
                 "baton status lists every broker, and succeeds while most groups have a primary") {
  brokers[0].kill();
  const Outcome most = baton({"status"});
  CHECK(most.code == 0);
  for (const Broker& broker : brokers) CHECK_THAT(most.out, Contains(broker.address()));

  // Two primaries answer, but they are given as one group.
  const PortBlock unused;
  const Outcome few =
      run({program("baton"), "status", "--majority", brokers[0].address(), "--majority",
           brokers[1].address() + "," + brokers[2].address(), "--majority", unused.address()});
  CHECK(few.code == 69);
  CHECK_THAT(few.err, Contains("1 of 3 groups"));
}

TEST_CASE_METHOD(CliMajority, "baton --majority refuses what the mode cannot do") {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"run", "a", "--limit", "2", "--", "true"}, "semaphores"},
      {{"run", "a", "--min-hold", "1s", "--", "true"}, "minimum holds"},
      {{"run", "a", "b", "--", "true"}, "one name at a time"},
      {{"acquire", "a"}, "detached"},
      {{"watch", "a"}, "watches"},
      {{"list"}, "--broker"},
      {{"status", "--broker", brokers[0].address()}, "not both"},
      {{"status", "--majority", brokers[0].address()}, "odd number"},
  };
  for (const auto& [words, cause] : cases) {
    const Outcome outcome = baton(words);
    CAPTURE(words);
    CHECK(outcome.code == 64);
    CHECK_THAT(outcome.err, Contains(cause));
  }
}

}  // namespace
}  // namespace baton::test
