// No timeout assumes a short network, or a name whose first address works.
#include "tests/group/scene.h"
#include "tests/support/distant_pair.h"

namespace baton::test {
namespace {

TEST_CASE("a pair with keys starts and fails over, with its witness and clients on other continents") {
  DistantPair site({.members = 50ms, .witness = 300ms, .clients = 350ms});
  std::atomic<int> warnings = 0;
  Client client = site.client(
      {.log = [&](LogLevel level, std::string_view) { warnings += level == LogLevel::warning ? 1 : 0; }});
  Lock lock = client.acquire("job");
  const int warnings_at_start = warnings;
  CHECK(throughout(2s, [&] { return lock.held() && warnings == warnings_at_start; }));

  site.group.primary().kill();
  CHECK(client.acquire("next", {.timeout = patience}).token() > lock.token());
  CHECK(lock.held());
}

TEST_CASE("a client with keys finishes a handshake that takes longer than its patience with silence") {
  Group group({.size = 1, .keyed = true});
  const Distance far(group[0].port(), 700ms);
  Client client(group.with_keys({.brokers = {far.address()}, .connect_timeout = patience}));
  CHECK(client.acquire("job").held());
}

std::string under_name(const std::string& host, const std::string& address) {
  return host + address.substr(address.rfind(':'));
}

TEST_CASE("a client reaches a name's second address at once, and reports a name that has none") {
  Faults faults;
  const Broker broker;
  const auto status_of = [&](const std::string& host) {
    return run({program("baton"), "--broker", under_name(host, broker.address()), "--connect-timeout",
                "1400ms", "run", "job", "--", "true"},
               {.env = faults.env()});
  };
  faults.resolve("three.test", "127.0.0.2,127.0.0.3,127.0.0.1");
  CHECK(status_of("three.test").code == 0);
  CHECK_THAT(status_of("none.test").err, Contains("none.test") && !Contains("Is batond running"));
  faults.resolve("slow.test", "stalled");
  CHECK_THAT(status_of("slow.test").err, Contains("the name server has not answered"));
}

TEST_CASE("a client that has no descriptor for a connection says so") {
  const Broker broker;
  Outcome outcome;
  // The limit rises until the client has all that it needs, and no refusal on the way may blame the broker.
  for (int limit = 5; limit < 40 && (limit == 5 || outcome.code != 0); ++limit) {
    outcome = run({"prlimit", "--nofile=" + std::to_string(limit), program("baton"), "--broker",
                   broker.address(), "--connect-timeout", "1s", "check", "job", "1"});
    CAPTURE(limit, outcome.err);
    if (outcome.code == 1 && outcome.err.find("open files") == std::string::npos) break;
    CHECK_THAT(outcome.err, !Contains("Is batond running"));
  }
  CHECK(outcome.code == 1);
}

TEST_CASE("a pair fails over while the name server stalls, with the arbiter's last good address") {
  Faults faults;
  Group group({.arbiter = GENERATE(ArbiterKind::witness, ArbiterKind::etcd), .start = false});
  faults.resolve("arbiter.test", "127.0.0.2,127.0.0.1");
  for (Member& member : group.members()) {
    std::string& url = member.flags()["--arbiter"];
    url.replace(url.find("127.0.0.1"), 9, "arbiter.test");
    member.env = faults.env();
  }
  group.start();
  Member& standby = group.standby();
  faults.resolve("arbiter.test", "stalled");
  group.arbiter().kill();
  standby.await_note("cannot be used");
  group.arbiter().start();
  group.primary().kill();
  CHECK(&group.primary() == &standby);
}

}  // namespace
}  // namespace baton::test
