// A client's options: from text, from the environment, and its log.
#include <cstdlib>
#include <mutex>

#include "client/src/arguments.h"
#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

// Sets variables in this process, for as long as it lives.
class Variables {
 public:
  explicit Variables(Environment variables) : variables_(std::move(variables)) {
    for (const auto& [name, value] : variables_) setenv(name.c_str(), value.c_str(), 1);
  }
  Variables(const Variables&) = delete;
  Variables& operator=(const Variables&) = delete;
  ~Variables() {
    for (const auto& [name, value] : variables_) unsetenv(name.c_str());
  }

 private:
  Environment variables_;
};

class ClientLog {
 public:
  auto writer() {
    return [this](LogLevel level, const std::string& line) {
      const std::scoped_lock lock(mutex_);
      text_ += (level == LogLevel::warning ? "warning: " : "info: ") + line + "\n";
    };
  }
  std::string text() {
    const std::scoped_lock lock(mutex_);
    return text_;
  }
  bool gets(const std::string& part) {
    return eventually([&] { return text().find(part) != std::string::npos; });
  }

 private:
  std::mutex mutex_;
  std::string text_;
};

TEST_CASE("a TimeSpan is read as the command line reads it", "[client]") {
  CHECK(TimeSpan::parse("1h30m").get() == 90min);
  CHECK(TimeSpan::parse("1d").get() == 24h);
  CHECK(TimeSpan::parse("1.5").get() == 1500ms);
  const char* text = GENERATE("", "soon", "-1s");
  CHECK(code_of([text] { (void)TimeSpan::parse(text); }) == ErrorCode::invalid_argument);
}

TEST_CASE("from_env reads the variables, and takes an empty one for unset", "[client]") {
  Broker broker;
  const Variables variables({{"BATON_BROKER", " " + broker.address() + "\r"},
                             {"BATON_SESSION_TIMEOUT", "10s\r"},
                             {"BATON_CONNECT_TIMEOUT", ""},
                             {"BATON_LABEL", "nightly"},
                             {"BATON_LOCK", "first\nsecond"},
                             {"BATON_TOKEN", "7\n8"}});
  const ClientOptions options = ClientOptions::from_env();
  CHECK(options.session_timeout.get() == 10s);
  CHECK(options.connect_timeout.get() == ClientOptions{}.connect_timeout.get());
  CHECK(options.parent.value().name == "first");
  CHECK(options.parent.value().token == 7);

  Client client(options);
  const Lock lock = client.acquire("a");
  CHECK(broker.inspect("a").holders.at(0).label == "nightly");
}

TEST_CASE("from_env names a variable that it cannot read, and ignores a parent that is none", "[client]") {
  const Variables parent({{"BATON_LOCK", "a"}, {"BATON_TOKEN", GENERATE("", "ghp_secret", "7x")}});
  CHECK_FALSE(ClientOptions::from_env().parent.has_value());
  const Variables timeout(Environment{{"BATON_SESSION_TIMEOUT", "soon"}});
  CHECK_THROWS_WITH(ClientOptions::from_env(), Contains("BATON_SESSION_TIMEOUT"));
}

// This makes no Client, which would dial the default address.
TEST_CASE("only a client with the default broker is warned that BATON_BROKER differs, and once", "[client]") {
  const char* variable = "10.0.0.1:7411";
  CHECK_FALSE(detail::warning_of_unread_variable({.brokers = {"10.0.0.2"}}, variable));
  CHECK_FALSE(detail::warning_of_unread_variable({.warn_if_env_differs = false}, variable));
  CHECK_FALSE(detail::warning_of_unread_variable({}, nullptr));
  for (const char* same : {"", "127.0.0.1", "tcp://127.0.0.1:7411"})
    CHECK_FALSE(detail::warning_of_unread_variable({}, same));

  CHECK_THAT(detail::warning_of_unread_variable({}, variable).value(),
             Contains(variable) && Contains("from_env()"));
  CHECK_FALSE(detail::warning_of_unread_variable({}, variable));
}

TEST_CASE("the log tells of a lost broker, a lost lock and the broker's return", "[client]") {
  Broker broker;
  ClientLog log;
  {
    Client client = broker.client({.session_timeout = short_lease, .log = log.writer()});
    const Lock lock = client.acquire("a\x1b");
    broker.kill();
    CHECK(log.gets("warning: lost the broker at " + broker.address()));
    CHECK(log.gets("warning: lost the lock"));
    broker.start();
    CHECK(log.gets("info: the broker is back"));
    const Lock dropped_with_its_client = client.acquire("b");
    client = broker.client();
  }
  CHECK_THAT(log.text(), !Contains("\x1b") && !Contains("\"b\""));
}

TEST_CASE("a client of two unrelated brokers takes no lock, and names both", "[client]") {
  Broker one;
  Broker other;
  Client client({.brokers = {one.address(), other.address()}});
  REQUIRE(eventually([&] { return code_of([&] { (void)client.list(); }) != no_error; }));
  const Error error = error_of([&] { (void)client.acquire("a"); });
  CHECK(error.code() == ErrorCode::invalid_argument);
  CHECK_THAT(error.what(), Contains(one.address()) && Contains(other.address()));
}

}  // namespace
}  // namespace baton::test
