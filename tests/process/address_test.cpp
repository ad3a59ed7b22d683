#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

TEST_CASE("a broker is reached at every form of address") {
  const PortBlock ports;
  const std::string port = std::to_string(ports.port());
  const std::string address = GENERATE_COPY(as<std::string>(), "localhost:" + port, "tcp://127.0.0.1:" + port,
                                            " TCP://LocalHost:" + port + "\r");
  CAPTURE(address);
  Broker broker({.listen = address});
  CHECK(broker.client().acquire("a").held());
  CHECK(broker.status().address == address);
}

TEST_CASE("a broker is reached over IPv6") {
  const PortBlock ports;
  if (read_file("/proc/net/if_inet6").find(" lo\n") == std::string::npos) {
    WARN("skipped: this machine has no IPv6 loopback");
    return;
  }
  Broker broker({.listen = "[::1]:" + std::to_string(ports.port())});
  CHECK(broker.client().acquire("a").held());
}

TEST_CASE("a holder keeps its lock across a restart on an ipc socket") {
  const TempDir folder;
  Broker broker({.listen = "ipc://" + (folder / "socket").string()});
  Client client = broker.client();
  const Lock lock = client.acquire("a");
  broker.restart();
  CHECK(client.check("a", lock.token()));
}

TEST_CASE("a broker refuses an address that is in use") {
  const TempDir folder;
  Broker broker({.listen = GENERATE(true, false) ? "" : "ipc://" + (folder / "socket").string()});
  const Outcome second = run({program("batond"), "--listen", broker.address(), "--data", folder / "data"});

  CHECK(second.code != 0);
  CHECK_THAT(second.err, Contains("in use") && Contains(broker.address()));
  CHECK(broker.client().acquire("a").held());
}

TEST_CASE("a broker does not replace a file with its ipc socket") {
  const TempDir folder;
  write_file(folder / "notes", "precious");
  const Broker broker({.listen = "ipc://" + (folder / "notes").string(), .start = false});
  const Outcome outcome = run(broker.command());

  CHECK(outcome.code != 0);
  CHECK_THAT(outcome.err, Contains(folder / "notes"));
  CHECK(read_file(folder / "notes") == "precious");
}

TEST_CASE("a malformed address is named by the library and by the broker") {
  const std::string address =
      GENERATE("127.0.0.1:65536", "127.0.0.1:port", "127.0.0.1:-1", "[::1", "ipc://", "udp://127.0.0.1:1");
  const Error error = error_of([&] { const Client client({.brokers = {address}}); });
  CHECK(error.code() == ErrorCode::invalid_argument);
  CHECK_THAT(error.what(), Contains(address));

  const Outcome outcome = run(Broker({.listen = address, .start = false}).command());
  CHECK(outcome.code == 64);
  CHECK_THAT(outcome.err, Contains(address));
}

TEST_CASE("a client with no broker names the address and works once there is one", "[client]") {
  Broker broker({.start = false});
  Client client = broker.client({.connect_timeout = 300ms});
  const Stopwatch watch;
  const Error error = error_of([&] { (void)client.acquire("a"); });
  CHECK(watch.elapsed() >= 300ms);
  CHECK(error.code() == ErrorCode::unavailable);
  CHECK_THAT(error.what(), Contains(broker.address()));
  CHECK(client.status().at(0).role == Role::unreachable);

  broker.start();
  CHECK(eventually([&] { return code_of([&] { (void)client.acquire("a"); }) == no_error; }));
}

TEST_CASE("a client finds the broker that is up among its addresses", "[client]") {
  Broker broker;
  const PortBlock unused;
  Client client({.brokers = {unused.address(), broker.address()}});
  CHECK(client.acquire("a").held());
}

TEST_CASE("a client follows its broker's host name to a new address") {
  Faults faults;
  Broker broker;
  const std::string port = ":" + std::to_string(broker.port());
  faults.resolve("broker.test", "127.0.0.1");
  Worker worker("broker.test" + port, {.session_timeout = long_lease, .env = faults.env()});
  const std::uint64_t token = worker.acquire("a");

  broker.kill();
  broker.listen_at("127.0.0.2" + port);
  broker.start();
  faults.resolve("broker.test", "127.0.0.2");
  CHECK(worker.ask("release") == "released");
  CHECK(worker.acquire("a") > token);
}

}  // namespace
}  // namespace baton::test
