// A group that was set up wrongly stays safe, and says what to correct.
#include "common/net/sockets.h"
#include "tests/group/scene.h"

namespace baton::test {
namespace {

TEST_CASE("a broker whose only peer is itself under another name founds no group") {
  Group group({.start = false});
  Member& member = group[0];
  member.flags()["--peer"] = "localhost" + member.address().substr(member.address().rfind(':'));
  member.start();
  member.await_note("--peer names only this broker");
  CHECK(member.status().role == Role::standby);
}

TEST_CASE("batond refuses group flags that make no sense, and says why") {
  const PortBlock own;
  const PortBlock others;
  const TempDir folder;
  const auto [flags, complaint] = GENERATE(table<Flags, std::string>({
      {{{"--peer", "PEER"}}, "witness://host:port"},
      {{{"--arbiter", "none"}}, "--arbiter needs --peer"},
      {{{"--peer", "PEER"}, {"--arbiter", "zookeeper"}}, "is not an arbiter"},
      {{{"--peer", "PEER"}, {"--arbiter", "etcd://PEER"}}, "needs a name for the group"},
      {{{"--peer", "PEER"}, {"--arbiter", "witness://"}}, "has no address"},
      {{{"--peer", "PEER"}, {"--arbiter", "witness://PEER"}}, "is a member's address"},
      {{{"--peer", "PEER"}, {"--arbiter", "witness://SELF"}}, "is a member's address"},
      {{{"--peer", "PEER"}, {"--arbiter", "witness://ipc://socket"}}, "needs a plain host:port"},
      {{{"--peer", "SELF"}, {"--arbiter", "none"}}, "names only this broker"},
      {{{"--peer", "NEXT"}, {"--arbiter", "none"}}, "next two ports"},
      {{{"--peer", "PEER"}, {"--arbiter", "none"}, {"--replication", "fast"}}, "choose sync or async"},
      {{{"--etcd-ca", "ca.pem"}}, "add --peer and --arbiter etcd"},
  }));
  const Flags places{{"PEER", others.address()}, {"SELF", own.address()}, {"NEXT", own.address(1)}};
  std::vector<std::string> argv{program("batond"), "--listen", own.address(), "--data", folder / "data"};
  for (auto [flag, value] : flags) {
    for (const auto& [word, address] : places) {
      if (value.ends_with(word)) value.replace(value.size() - word.size(), word.size(), address);
    }
    argv.insert(argv.end(), {flag, value});
  }
  const Outcome outcome = run(argv);
  CHECK(outcome.code == 64);
  CHECK_THAT(outcome.err, Contains(complaint));
}

TEST_CASE("group flags work as people type them, and --peer may list the whole group") {
  Group group({.start = false});
  group[0].flags() = {{"--Peer", " " + group[0].address() + " , tcp://" + group[1].address() + "\r"},
                      {"--arbiter", " WITNESS://" + group.arbiter().address() + "/test\r"},
                      {"--replication", "Sync "}};
  group.start();
  CHECK(group.standby().status().in_sync);
}

TEST_CASE("a new group waits for all its members") {
  Group group({.start = false});
  group[0].start();
  group[0].await_note("waiting for " + group[1].address());
  const Outcome outcome = run(group.baton({"acquire", "a", "--connect-timeout", "1s"}));
  CHECK(outcome.code == 69);
  CHECK_THAT(outcome.err, Contains("once all its members are up"));
}

TEST_CASE("a broker with another group's data is kept out") {
  Group group;
  Group other({.size = 1});
  other[0].stop();
  Line line(group);
  Member& primary = group.primary();
  Member& stranger = group.standby();
  stranger.stop();
  stranger.wipe();
  std::filesystem::copy(other[0].data(), stranger.data());
  stranger.start();

  primary.await_note(stranger.address() + " belongs to another group");
  stranger.await_note(primary.address() + " belongs to another group");
  CHECK(stranger.status().role == Role::standby);
  CHECK_FALSE(stranger.status().in_sync);
  line.check_served_in_order();
}

TEST_CASE("a member in the other mode, or with another kind of arbiter, is kept out until corrected") {
  const auto [flag, value] =
      GENERATE(table<std::string, std::string>({{"--replication", "async"}, {"--arbiter", "none"}}));
  Group group;
  Member& primary = group.primary();
  Member& odd = group.standby();
  odd.stop();
  const std::string right = std::exchange(odd.flags()[flag], value);
  odd.start();
  for (const Member& member : group.members()) member.await_note("give all members the same");
  CHECK_THAT(primary.notes(), Contains(flag) && Contains(value));
  CHECK_FALSE(odd.status().in_sync);

  odd.stop();
  odd.flags()[flag] = right;
  odd.start();
  CHECK(&group.standby() == &odd);
}

TEST_CASE("a peer that speaks another version of the protocol is named") {
  Group group({.start = false});
  zmq::context_t context;
  zmq::socket_t publisher = make_socket(context, zmq::socket_type::pub);
  publisher.bind("tcp://127.0.0.1:" + std::to_string(group[1].port(1)));
  group[0].start();
  CHECK(eventually([&] {
    try_send(publisher, "\x92\x63\x90");  // [99, []]
    return group[0].times_logged("cannot talk to " + group[1].address()) > 0;
  }));
  CHECK_THAT(group[0].notes(), Contains("version 99") && Contains("upgrade"));
  CHECK(group[0].status().role == Role::standby);
}

TEST_CASE("a wiped member never takes over, but rejoins as a standby") {
  Group group({.arbiter = each_arbiter()});
  Line line(group, 300ms);
  Member& primary = group.primary();
  Member& wiped = group.standby();
  wiped.freeze();
  primary.kill();
  wiped.kill();
  wiped.wipe();
  wiped.start();
  wiped.await_note("its data folder is new or was wiped");
  CHECK(wiped.status().role == Role::standby);

  primary.start();
  CHECK(&group.standby() == &wiped);
  primary.kill();
  line.check_served_in_order();
}

TEST_CASE("an arbiter that lost its record is reported, and a promotion gives it one again") {
  Group group({.arbiter = each_arbiter(), .flags = {{"--max-session-timeout", "2s"}}});
  Client client = group.client({.session_timeout = 2s, .connect_timeout = patience});
  const std::uint64_t token = client.acquire("a").token();
  group.arbiter().kill();
  group.arbiter().wipe();
  group.arbiter().start();
  for (const Member& member : group.members()) member.await_note("the arbiter has lost its record");
  CHECK(client.acquire("a").token() > token);

  CHECK(run(group.baton({"promote", "--force"})).code == 0);
  group.await_in_sync();
  group.primary().kill();
  CHECK(client.acquire("a").token() > token);
}

TEST_CASE("two groups that share a name at the arbiter do not mix") {
  Group group;
  Group other;
  for (Member& member : other.members()) member.kill();
  other[0].flags()["--arbiter"] = group.arbiter().url("test");
  other[0].start();
  other[0].await_note("give each group its own name");
  CHECK(run({program("baton"), "--broker", other[0].address(), "promote", "--force"}).code == 69);
  CHECK(group.standby().status().epoch == 1);
}

TEST_CASE("a member that is started without its group grants nothing") {
  Group group;
  Member& member = group.standby();
  member.stop();
  member.flags().clear();
  member.start();
  member.await_note("start it with --peer and --arbiter");
  CHECK(member.status().role == Role::standby);
}

TEST_CASE("a witness and a broker refuse each other's data folder") {
  Group lone({.size = 1});
  Witness witness;
  lone[0].stop();
  witness.stop();
  const Outcome as_witness =
      run({program("batond"), "witness", "--listen", witness.address(), "--data", lone[0].data()});
  CHECK(as_witness.code == 1);
  CHECK_THAT(as_witness.err, Contains("is a broker's"));
  const Outcome as_broker = run({program("batond"), "--listen", lone[0].address(), "--data", witness.data()});
  CHECK(as_broker.code == 1);
  CHECK_THAT(as_broker.err, Contains("is a witness's"));
}

TEST_CASE("a broker's address in place of the witness's is explained, and the other way round") {
  Group lone({.size = 1});
  Group group({.flags = {{"--arbiter", "witness://" + lone[0].address()}}, .start = false});
  group[0].start();
  group[0].await_note("that is a broker");

  const Outcome outcome =
      run({program("baton"), "--broker", group.arbiter().address(), "--connect-timeout", "2s", "list"});
  CHECK(outcome.code != 0);
  CHECK_THAT(outcome.err, Contains("this is a witness"));
}

}  // namespace
}  // namespace baton::test
