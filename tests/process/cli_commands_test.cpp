// The subcommands other than `run`, and the parsing that all share.
#include <zmq.hpp>

#include "tests/process/cli.h"
#include "tests/support/faults.h"

namespace baton::test {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
using Catch::Matches;

std::string token_of(const std::string& handle) { return handle.substr(0, handle.find('-')); }

TEST_CASE_METHOD(Cli, "a handle from baton acquire works in other processes, across a broker crash") {
  const Outcome acquired = baton({"acquire", "deploy"});
  REQUIRE(acquired.code == 0);
  REQUIRE_THAT(acquired.out, Matches("[0-9]+-\\w+\n"));
  const std::string& handle = acquired.out;  // With its newline, as if read from a file.

  broker.restart();
  CHECK(baton({"check", "deploy", token_of(handle)}).code == 0);
  CHECK(baton({"check", "other", token_of(handle)}).code == 1);
  CHECK(baton({"acquire", "-n", "deploy"}).code == 75);
  CHECK(baton({"renew", handle, "--ttl", "1h"}).code == 0);
  CHECK(broker.inspect("deploy").holders.at(0).ttl_left > 59min);
  CHECK(baton({"release", handle}).code == 0);

  const Outcome next = baton({"--json", "acquire", "-n", "deploy"});
  CHECK_THAT(next.out, Matches(R"(\{"name":"deploy","handle":"(\d+)-\w+","token":\1\}\n)"));
  CHECK(baton({"release", handle}).code == 76);
  CHECK(baton({"renew", handle}).code == 76);
  const Outcome stale = baton({"check", "deploy", token_of(handle), "--json"});
  CHECK(stale.code == 1);
  CHECK(stale.out == R"({"name":"deploy","token":)" + token_of(handle) + ",\"held\":false}\n");
  CHECK(broker.inspect("deploy").holders.at(0).token > std::stoull(token_of(handle)));
}

TEST_CASE_METHOD(Cli, "a handle holds nothing after its TTL") {
  const Outcome acquired = baton({"acquire", "deploy", "--ttl", "200ms"});
  CHECK(baton({"run", "deploy", "--", "true"}).code == 0);
  CHECK(baton({"renew", acquired.out}).code == 76);
}

TEST_CASE_METHOD(Cli, "baton acquire gives the lock back if it cannot print the handle") {
  const Outcome outcome = shell(R"("$baton" acquire deploy >/dev/full)");
  CHECK(outcome.code == 71);
  CHECK_THAT(outcome.err, Contains("cannot write to stdout"));
  CHECK(is_free("deploy"));
}

TEST_CASE_METHOD(Cli, "baton list shows holders, and waiters in order") {
  CHECK(baton({"list", "--json"}).out == "[]\n");
  Client client = broker.client({.label = "alice"});
  const Lock listed = client.acquire("jobs/a");
  const Lock other = client.acquire("other");
  Process bob = start({"--label", "bob", "run", "jobs/a", "--", "true"});
  broker.await_waiters("jobs/a", 1);
  Process carol = start({"acquire", "jobs/a", "--label", "carol"});
  broker.await_waiters("jobs/a", 2);

  const std::string token = std::to_string(listed.token());
  CHECK_THAT(baton({"list", "jobs/"}).out,
             Matches("NAME +STATE +MODE +LIMIT +FOR +TOKEN +TTL +LABEL +VALUE\n"
                     "jobs/a +holding +exclusive +- +\\S+ +" +
                     token +
                     " +- +alice +-\n"
                     "jobs/a +waiting .* bob +-\njobs/a +waiting .* carol +-\n"));
  const std::string holder =
      R"(\{"label":"alice","mode":"exclusive","token":)" + token + R"(,"held_ms":\d+,[^}]*\})";
  const std::string waited = R"(","mode":"exclusive","waited_ms":\d+,"connected":true,"limit":null\})";
  CHECK_THAT(baton({"list", "--json", "jobs/"}).out,
             Matches(R"(\[\{"name":"jobs/a","holders":\[)" + holder + R"(\],"waiters":\[\{"label":"bob)" +
                     waited + R"(,\{"label":"carol)" + waited + R"(\]\}\]\n)"));
}

TEST_CASE_METHOD(Cli, "baton shows hostile names and labels as text") {
  const std::string name = "a\n\x1b[2J\"{}\xff\xc3\xa9";
  REQUIRE(baton({"acquire", name, "--label", "\r\xc2\x9b"}).code == 0);

  const std::string shown = R"(a\x0a\x1b[2J"{}\xff)"
                            "\xc3\xa9";
  CHECK_THAT(baton({"list"}).out, Contains(shown) && Contains(R"(\x0d\xc2\x9b)"));
  CHECK_THAT(baton({"acquire", "-n", name}).err, Contains(shown));
  CHECK_THAT(baton({"list", "x", name}).err, Contains(shown));
  CHECK_THAT(baton({"list", "--json"}).out,
             Contains(R"("name":"a\n\u001b[2J\"{}\ufffd\u00e9")") && Contains(R"("label":"\r\u009b")"));
}

TEST_CASE_METHOD(Cli, "baton status reports the primary, or exits 69") {
  const std::string address = R"([{"address":")" + broker.address();
  const Outcome up = baton({"status", "--json"});
  CHECK(up.code == 0);
  CHECK_THAT(up.out,
             Contains(address + R"(","role":"primary","epoch":)" + std::to_string(broker.status().epoch)));

  broker.kill();
  const Outcome down = baton({"status", "--connect-timeout", "100ms"});
  CHECK(down.code == 69);
  CHECK_THAT(down.out, Contains(broker.address() + "  unreachable"));
}

TEST_CASE_METHOD(Cli, "without a broker, baton exits 69 and not 75") {
  broker.kill();
  for (Words words :
       {Words{"run", "-n", "-E", "0", "job", "-c", "echo ran"}, Words{"acquire", "job"}, Words{"list"},
        Words{"watch", "job"}, Words{"check", "job", "1"}, Words{"evict", "job"}}) {
    words.emplace_back("--connect-timeout=50ms");
    const Outcome outcome = baton(words);
    CAPTURE(words);
    CHECK(outcome.code == 69);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, Contains(broker.address()));
  }
  CHECK(baton({"run", "-w", "1", "--connect-timeout", "1h", "job", "--", "true"}).code == 69);
}

TEST_CASE("with the broker's disk full, baton exits 74") {
  Faults faults;
  const Broker broker({.env = faults.env()});
  faults.fill_disk();
  const Outcome outcome = run({program("baton"), "--broker", broker.address(), "acquire", "a"});
  CHECK(outcome.code == 74);
  CHECK_THAT(outcome.err, Contains("full"));
  faults.mend_disk();
}

TEST_CASE("with a broker of another protocol version, baton exits 70") {
  const PortBlock ports;
  zmq::context_t context;
  zmq::socket_t router(context, zmq::socket_type::router);
  router.set(zmq::sockopt::linger, 0);
  router.set(zmq::sockopt::probe_router, true);
  router.bind("tcp://" + ports.address());
  Process baton({program("baton"), "--broker", ports.address(), "--connect-timeout", "20s", "acquire", "a"});
  await("baton to give up", [&] {
    for (zmq::message_t part; router.recv(part, zmq::recv_flags::dontwait);) {
      const bool is_route = part.more();
      (void)(is_route ? router.send(part, zmq::send_flags::sndmore)
                      : router.send(zmq::str_buffer("\x92\x63\x90")));
    }
    return !baton.running();
  });
  CHECK(baton.wait() == 70);
  CHECK_THAT(baton.err(), Contains("version 99"));
}

TEST_CASE_METHOD(Cli, "baton's flags work on either side of the subcommand, and beat variables") {
  const PortBlock unused;
  const auto label_with = [&](const std::string& variables, const std::string& words) {
    return shell(variables + " \"$baton\" " + words + " -c '\"$baton\" list --broker " + broker.address() +
                 "'")
        .out;
  };
  const std::string elsewhere = "BATON_LABEL=variable BATON_BROKER=" + unused.address();
  const std::string flags = " --label flag --broker " + broker.address();
  CHECK_THAT(label_with("BATON_LABEL=variable BATON_SESSION_TIMEOUT=", "run job"), Contains("variable"));
  CHECK_THAT(label_with(elsewhere, flags + " run job"), Contains("flag"));
  CHECK_THAT(label_with(elsewhere, "run job" + flags), Contains("flag"));

  CHECK(
      shell(
          R"(BATON_CONNECT_TIMEOUT=soon "$baton" run job --connect-timeout 5s -c 'echo $BATON_CONNECT_TIMEOUT')")
          .out == "soon\n");
  const Outcome unreadable = shell(R"(BATON_CONNECT_TIMEOUT=soon "$baton" list)");
  CHECK(unreadable.code == 64);
  CHECK_THAT(unreadable.err, Contains("BATON_CONNECT_TIMEOUT: 'soon'"));

  CHECK(baton({"LIST", "--Broker", " " + broker.address() + "\r", "--connect-timeout", "5S ", "--JSON\r"})
            .out == "[]\n");
}

TEST_CASE_METHOD(Cli, "bad usage of baton exits 64 and names the cause") {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{}, "give a subcommand"},
      {{"lock", "job"}, "unknown subcommand 'lock'"},
      {{"list", "--wat"}, "unknown option '--wat'"},
      {{"run", "job"}, "give one command"},
      {{"run", "job", "-c", "true", "--", "true"}, "give one command"},
      {{"run", "job", "echo"}, "the command goes after --"},
      {{"run", "--", "echo", "hello"}, "NAME is required"},
      {{"run", "", "--", "true"}, "name"},
      {{"run", std::string(1025, 'x'), "--", "true"}, "name"},
      {{"run", "job", "-w", "soon", "--", "true"}, "--timeout: 'soon' is not a duration"},
      {{"run", "job", "-E", "256", "--", "true"}, "from 0 to 255"},
      {{"run", "a", "b", "--wat", "--", "true"}, "unknown option '--wat'"},
      {{"job", "run", "a", "--", "true"}, "'job'"},
      {{"run", "a", "b\nc", "--", "true"}, "one line for each"},
      {{"run", "job", "--limit", "0", "--", "true"}, "--limit: '0' is not a whole number from 1"},
      {{"run", "job", "--limit", "2", "-s", "--", "true"}, "either shared or a semaphore"},
      {{"run", "job", "--value", std::string(1025, 'x'), "--", "true"}, "value"},
      {{"acquire", "a", "b"}, "unexpected argument 'b'"},
      {{"watch"}, "NAME is required"},
      {{"acquire", "job", "--ttl"}, "--ttl needs a value"},
      {{"acquire", "job", "--ttl", "0"}, "TTL"},
      {{"acquire", "job", "--release-on-disconnect"}, "unknown option"},
      {{"release", "nonsense"}, "handle"},
      {{"check", "job"}, "TOKEN is required"},
      {{"check", "job", "12x"}, "TOKEN: '12x'"},
      {{"list", "--broker", "127.0.0.1:port"}, "127.0.0.1:port"},
      {{"list", "--key", "worker.key"}, "(--key) and 1 to 64 brokers' public keys (--broker-key)"},
  };
  for (const auto& [words, cause] : cases) {
    const Outcome outcome = baton(words);
    CAPTURE(words);
    CHECK(outcome.code == 64);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, Contains(cause, Catch::CaseSensitive::No));
  }
}

TEST_CASE("baton prints its version, and help with examples") {
  CHECK(run({program("baton"), "--version"}).out == "baton " BATON_VERSION "\n");
  const std::string overview = run({program("baton"), "--help"}).out;
  for (const std::string name :
       {"run", "flock", "acquire", "renew", "release", "check", "list", "watch", "status", "evict"}) {
    const Outcome help = run({program("baton"), name, "--help"});
    CHECK(help.code == 0);
    CHECK_THAT(help.out, Contains("Usage: baton " + name) && Contains("Example"));
    CHECK_THAT(overview, Contains("\n  " + name + " "));
  }
}

}  // namespace
}  // namespace baton::test
