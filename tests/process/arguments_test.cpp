#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

TEST_CASE("a name is any 1 to 1024 bytes and is compared exactly", "[client]") {
  using namespace std::string_literals;
  Broker broker;
  Client client = broker.client();
  std::vector<std::string> names = {"a",    "A",     "a ",       "a/",
                                    "a\0"s, "a\0b"s, "\xff\xfe", std::string(1024, 'n')};
  std::vector<Lock> locks;
  locks.reserve(names.size());
  for (const std::string& name : names) locks.push_back(client.acquire(name, {.timeout = 0s, .owner = name}));

  std::vector<std::string> listed;
  for (const LockInfo& info : client.list()) listed.push_back(info.name);
  std::ranges::sort(names);
  CHECK(listed == names);
}

TEST_CASE("a bad name is refused by every call", "[client]") {
  Broker broker;
  Client client = broker.client();
  const std::string name(GENERATE(0, 1025), 'n');
  const std::vector<std::function<void()>> calls = {
      [&] { (void)client.acquire(name); },
      [&] { (void)client.try_acquire(name); },
      [&] { (void)client.acquire_detached(name, {.ttl = 1s}); },
      [&] { (void)client.check(name, 1); },
      [&] { (void)client.inspect(name); },
      [&] { client.evict(name); },
  };
  for (const auto& call : calls) {
    const Error error = error_of(call);
    CHECK(error.code() == ErrorCode::invalid_argument);
    CHECK_THAT(error.what(), Contains("name"));
  }
}

TEST_CASE("a bad acquire option is named and takes no lock", "[client]") {
  Broker broker;
  Client client = broker.client();
  constexpr auto huge = std::chrono::hours::max();
  const std::vector<std::pair<AcquireOptions, std::string>> cases = {
      {{.ttl = 0s}, "ttl"},
      {{.ttl = -1s}, "ttl"},
      {{.ttl = huge}, "ttl"},
      {{.min_hold = -1s}, "min"},
      {{.min_hold = huge}, "min"},
      {{.poll = 0s}, "poll"},
      {{.poll = 1s, .jitter = 1.5}, "jitter"},
      {{.poll = 1s, .jitter = std::numeric_limits<double>::quiet_NaN()}, "jitter"},
  };
  for (const auto& bad : cases) {
    const Error error = error_of([&] { (void)client.acquire("a", bad.first); });
    CHECK(error.code() == ErrorCode::invalid_argument);
    CHECK_THAT(error.what(), Contains(bad.second, Catch::CaseSensitive::No));
  }
  CHECK(code_of([&] { (void)client.acquire_detached("a", {}); }) == ErrorCode::invalid_argument);
  CHECK(code_of([&] { client.release_detached("not a handle"); }) == ErrorCode::invalid_argument);
  CHECK(client.list().empty());
  CHECK(client.acquire("a", {.timeout = huge}).held());
}

TEST_CASE("bad client options are refused at once") {
  const Broker broker({.start = false});
  CHECK(code_of([] { const Client client({.brokers = {}}); }) == ErrorCode::invalid_argument);
  CHECK(code_of([&] { (void)broker.client({.session_timeout = 0s}); }) == ErrorCode::invalid_argument);
  CHECK(code_of([&] { (void)broker.client({.connect_timeout = -1s}); }) == ErrorCode::invalid_argument);
}

TEST_CASE("a session timeout above the broker's cap is refused with the cap", "[client]") {
  Broker broker({.args = {"--max-session-timeout", "7s"}});
  const Error error = error_of([&] { broker.client({.session_timeout = 8s}).connect(); });
  CHECK(error.code() == ErrorCode::invalid_argument);
  CHECK_THAT(error.what(), Contains("7s"));
  CHECK(broker.client({.session_timeout = 7s}).acquire("a").held());
}

TEST_CASE("the broker names a bad flag") {
  using Args = std::vector<std::string>;
  const Args args = GENERATE(Args{"--max-session-timeout", "soon"}, Args{"--max-session-timeout", "0"},
                             Args{"--no-such-flag"});
  const Outcome outcome = run(Broker({.args = args, .start = false}).command());
  CHECK(outcome.code == 64);
  CHECK_THAT(outcome.err, Contains(args.at(0)));
}

TEST_CASE("names and labels stay text in errors and in the broker's log") {
  Broker broker;
  const std::string hostile = "x\x1b[2J\nforged line";
  Client holder = broker.client({.label = hostile});
  Client rival = broker.client();
  const Lock lock = holder.acquire(hostile);
  const std::string message = error_of([&] { (void)rival.acquire(hostile, {.timeout = 0s}); }).what();
  rival.evict(hostile);
  REQUIRE(eventually([&] { return broker.log().find("forged") != std::string::npos; }));

  for (const std::string& text : {message, broker.log()}) {
    CHECK_THAT(text, Contains("forged line") && !Contains("\x1b") && !Contains("\nforged"));
  }
}

}  // namespace
}  // namespace baton::test
