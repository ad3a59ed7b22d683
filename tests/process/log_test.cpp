#include <csignal>
#include <sstream>

#include "tests/process/cli.h"
#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

// Fails unless each line is one JSON object.
std::string messages_of(const std::string& json_log) {
  const Outcome parsed = run({"jq", "-Rr", R"(fromjson | .level + " " + .message)"}, {.input = json_log});
  CHECK(parsed.err.empty());
  return parsed.out;
}

TEST_CASE("each line of a JSON log is an object, whatever bytes a name has") {
  Broker broker({.args = {"--log-format", "JSON"}});
  const std::string name = std::string("\"}\\\n\0\xff%v{}é", 12) + std::string(1012, '\1');
  Client client = broker.client({.label = "\"\n"});
  const Lock lock = client.acquire(name);
  broker.client().evict(name);
  REQUIRE(eventually([&] { return broker.log().ends_with("...\"}\n"); }));
  CHECK_THAT(messages_of(broker.log()), Contains("info primary in epoch 1") &&
                                            Contains("\nwarning session") &&
                                            Contains(R"(("\x0a), which holds '"}\\\x0a\x00\xff%v{}é\x01)"));

  const Outcome second = run(broker.command());
  CHECK(second.code == 1);
  CHECK_THAT(messages_of(second.err), Contains("error ") && Contains("another"));
}

TEST_CASE("a client's flood of lines is cut to the rate and counted, and hides none of the broker's own") {
  Broker broker({.args = {"--log-level", "debug", "--max-log-rate", "1"}});
  constexpr int expiries = 200;
  {
    Client client = broker.client();
    std::vector<Lock> locks;
    locks.reserve(expiries);
    for (int i = 0; i < expiries; ++i) locks.push_back(client.acquire(std::to_string(i), {.ttl = 500ms}));
    REQUIRE(eventually([&] { return broker.status().holds == 0; }));
  }
  CHECK(broker.stop() == 0);

  int written = 0;
  int dropped = 0;
  std::istringstream lines(broker.log());
  for (std::string line; std::getline(lines, line);) {
    if (contains(line, " debug ")) ++written;
    if (contains(line, "--max-log-rate")) dropped += std::stoi(line.substr(line.find("dropped ") + 8));
  }
  CHECK(written < expiries / 4);
  CHECK(written + dropped == expiries + 1);  // And the session's opening.
  CHECK_THAT(broker.log(), Contains("listening") && Contains("primary in epoch") && Contains("stopping"));
}

TEST_CASE("the log of an expiry names the locks that were held") {
  Broker broker;
  Process holder({program("baton"), "run", "--broker", broker.address(), "--session-timeout", "1s",
                  "nightly\nreport", "--", "sleep", "60"});
  broker.await_holders("nightly\nreport", 1);
  holder.pause();
  broker.await_holders("nightly\nreport", 0);
  CHECK(eventually([&] { return contains(broker.log(), R"(ended with 1 holds, on 'nightly\x0areport')"); }));
  holder.resume();
}

TEST_CASE("SIGHUP applies a changed log level, and names each change that it cannot apply") {
  const TempDir folder;
  const std::string config = folder / "batond.toml";
  write_file(config, "log_level = 'info'\nmax_sessions = 100\nlog_format = 'text'\n");
  Broker broker({.args = {"--config", config, "--log-format", "text"}});
  const auto open_session = [&broker](const std::string& label) {
    (void)broker.client({.label = label}).acquire("job");
  };
  open_session("before");

  write_file(config, "log_level = 'debug'\r\nmax_sessions = 200\r\nlog_format = 'json'\r\n");
  broker.process().signal(SIGHUP);
  REQUIRE(eventually([&] { return contains(broker.log(), "reloaded the config file"); }));
  open_session("after");
  CHECK(eventually([&] { return contains(broker.log(), "(after) opened"); }));
  CHECK_THAT(broker.log(), !Contains("(before) opened") &&
                               Contains("max_sessions has changed, and takes a restart") &&
                               Contains("log_format has changed, but --log-format overrides the file"));
}

}  // namespace
}  // namespace baton::test
