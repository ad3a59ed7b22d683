// One broker's history. tests/group/history_test.cpp has a pair, and keys.
#include "tests/process/cli.h"
#include "tests/support/faults.h"

namespace baton::test {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

bool has_gap(const History& past, const std::string& text) {
  return std::ranges::any_of(past.gaps, [&text](const HistoryGap& gap) { return contains(gap.why, text); });
}

void take_briefly(Client& client, const std::string& name, std::size_t times) {
  for (std::size_t count = 1; count < times; ++count) static_cast<void>(client.acquire(name));
  client.acquire(name).release();
}

}  // namespace

TEST_CASE_METHOD(Cli, "the history says why a job started late, and who was in its way") {
  const auto began = std::chrono::system_clock::now();
  Process backup = start({"--label", "backup", "run", "db", "-c", "echo started; read line"});
  await_output(backup, "started");
  Process report = start({"--label", "report\n", "run", "-s", "db", "--", "true"});
  await("a long wait", [&] {
    const LockInfo lock = broker.inspect("db");
    return !lock.waiters.empty() && lock.waiters.front().waited >= 200ms;
  });
  backup.write_input("done\n");
  REQUIRE(report.wait() == 0);
  REQUIRE(backup.wait() == 0);
  broker.stop();
  broker.start();

  const History past = broker.client().history("d");
  REQUIRE(past.holds.size() == 2);
  CHECK(past.holds[0].waited == 0ms);
  CHECK(past.holds[0].held >= 200ms);
  CHECK(past.holds[0].granted_at >= began - 100ms);
  CHECK(past.holds[1].waited >= 200ms);
  CHECK(past.holds[1].granted_at >= past.holds[0].granted_at + 100ms);
  CHECK(past.holds[1].granted_at <= std::chrono::system_clock::now());
  CHECK(past.notes.empty());
  CHECK_THAT(baton({"history"}).out, Contains("shared") && Contains(R"(report\x0a)"));
  CHECK(
      shell(
          R"($baton history db --json --since 1h | jq -c '.[0] | [keys_unsorted, .label, .ended, (.granted_at | test("^\\d{4}-\\d\\d-\\d\\dT[0-9:]{8}\\.\\d{3}Z$"))]')")
          .out ==
      R"([["name","label","mode","token","granted_at","waited_ms","held_ms","ended"],"backup","released",true])"
      "\n");
  for (const Words& none : {Words{"other"}, {"d", "--exact"}, {"--until", "1h"}, {"--since", "1ms"}}) {
    Words words{"history", "--json"};
    words.insert(words.end(), none.begin(), none.end());
    CHECK(baton(words).out == "[]\n");
  }
  CHECK(baton({"history", "--since", "1h", "--until", "2h"}).code == 64);
}

TEST_CASE_METHOD(Cli, "the history says why each hold ended, and what operators did") {
  std::vector<std::unique_ptr<Process>> holders;
  const auto hold = [&](const std::string& name, Words words) {
    words.insert(words.end(), {name, "-c", "echo started; read line"});
    await_output(*holders.emplace_back(new Process(start(words))), "started");
  };
  hold("expired", {"--session-timeout", "1s", "run"});
  holders.back()->signal(SIGKILL);
  hold("ttl", {"run", "--ttl", "1s"});
  REQUIRE(baton({"acquire", "ttl", "--ttl", "10ms"}).code == 0);
  hold("evicted", {"run"});
  REQUIRE(baton({"--label", "ann", "evict", "evicted"}).code == 0);
  hold("revoked", {"run"});
  REQUIRE(baton({"revoke", "revoked", "--grace", "1m"}).code == 0);
  hold("preempted", {"run", "--preempt"});
  REQUIRE(baton({"acquire", "preempted", "--preempt", "--ttl", "1h"}).code == 0);
  REQUIRE(baton({"run", "released", "--min-hold", "100ms", "--", "true"}).code == 0);
  REQUIRE(
      shell(
          "$baton define e --limit 2 && $baton undefine e && $baton pause x --reason why && $baton resume x")
          .code == 0);

  await("every end", [&] { return broker.client().history().holds.size() == 7; });
  CHECK(shell("$baton history --json | jq -c '[.[] | select(.ended and .ended != .name)]'").out == "[]\n");
  CHECK(shell("$baton history --json | jq -c '[.[].action | values]'").out ==
        R"(["evict","revoke","define","undefine","pause","resume"])"
        "\n");
  CHECK(broker.client().history("released").holds.at(0).held >= 100ms);
  CHECK(broker.client().history("evicted").actions.at(0).label == "ann");
  CHECK_THAT(baton({"history", "revoked"}).out, Contains("with a grace of 1m"));
  CHECK(broker.client().history("xyz").actions.at(0).detail == "why");
}

TEST_CASE("the history survives a crash, and says that it may have a gap") {
  Broker broker;
  broker.client().acquire("job").release();
  REQUIRE(broker.client().history().gaps.empty());
  broker.restart();
  const History past = broker.client().history();
  CHECK(past.holds.size() == 1);
  CHECK(has_gap(past, "crashed"));
}

TEST_CASE("a flood of brief holds stays within the history's size, and pushes out nothing that matters") {
  Broker broker({.args = {"--history-size", "1MiB"}});
  Client client = broker.client();
  const Lock revoked = client.acquire("job");
  client.revoke("job");
  client = broker.client();
  const std::string long_name(1000, 'x');
  take_briefly(client, long_name, 3000);

  const History past = client.history();
  CHECK(past.holds.size() > 500);
  CHECK(past.holds.size() < 1100);
  CHECK(past.holds.front().name == "job");
  CHECK(past.actions.size() == 1);
  CHECK(has_gap(past, "holds of under a second were dropped to stay within --history-size"));
  const History last = client.history({}, {.last = 10});
  REQUIRE(last.holds.size() == 10);
  CHECK(last.holds.back().token == past.holds.back().token);
  CHECK_THAT(last.notes.at(0), Contains("only the last 10"));
  broker.stop();
  CHECK(file_size(broker.data() / "history.db") <= 1 << 20);
}

TEST_CASE("the history forgets what is older than its age") {
  Faults faults;
  Broker broker({.args = {"--history-age", "1d"}, .env = faults.env()});
  Client client = broker.client();
  client.acquire("old").release();
  REQUIRE(client.history().holds.size() == 1);
  faults.shift_wall_clock(25h);
  client.acquire("new").release();
  REQUIRE(client.history().holds.size() == 1);
  faults.shift_wall_clock(0s);
  CHECK(client.history("old").holds.empty());
  CHECK(has_gap(client.history({}, {.since = 48h}), "--history-age"));
}

TEST_CASE("a damaged history, or none, stops no lock") {
  Broker broker;
  broker.stop();
  write_file(broker.data() / "history.db", std::string(8192, 'x'));
  broker.start();
  broker.client().acquire("job").release();
  const History past = broker.client().history();
  CHECK(past.holds.size() == 1);
  CHECK(has_gap(past, "damaged"));

  const Broker without({.args = {"--history-size", " Off"}});
  without.client().acquire("job").release();
  CHECK_THROWS_WITH(without.client().history(), Contains("--history-size is off"));
  CHECK_FALSE(exists(without.data() / "history.db"));

  broker.stop();
  Words command = broker.command();
  command.insert(command.end(), {"--history-size", "off"});
  Process for_a_while(command);
  await_message(for_a_while, "primary in epoch");
  REQUIRE(for_a_while.end_with(SIGTERM) == 0);
  broker.start();
  CHECK(has_gap(broker.client().history(), "with its history off"));
}

TEST_CASE("locks carry on while the history cannot be written, and it then has a gap") {
  Faults faults;
  Broker broker({.env = faults.env()});
  Client client = broker.client();
  client.acquire("before").release();
  REQUIRE(client.history().holds.size() == 1);
  faults.fill_disk();
  await("the warning", [&] {
    take_briefly(client, "during", 10);
    return contains(broker.log(), "the history will have a gap");
  });
  faults.mend_disk();
  client.acquire("after").release();
  const History past = client.history();
  CHECK(past.holds.front().name == "before");
  CHECK(past.holds.back().name == "after");
  CHECK(has_gap(past, "could not be written"));
}

}  // namespace baton::test
