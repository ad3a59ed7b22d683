#include <linux/capability.h>
#include <sys/prctl.h>

#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

namespace fs = std::filesystem;

// What a broker that must not start says.
std::string refusal(const std::vector<std::string>& command, const Environment& env = {}) {
  const Outcome outcome = run(command, {.env = env});
  CAPTURE(outcome.err);
  CHECK(outcome.code > 0);
  CHECK(outcome.code < 126);
  return outcome.err;
}

TEST_CASE("no grant waits for the disk") {
  Faults faults;
  Broker broker({.env = faults.env()});
  Client first = broker.client({.session_timeout = short_lease});
  Client second = broker.client();
  Lock lock = first.acquire("a", {.ttl = long_lease});
  second.connect();

  faults.stall_disk();
  Pending needs_disk(second, "cron", {.min_hold = 1ms});
  REQUIRE(eventually([&] { return faults.disk_was_waited_for(); }));
  for (const Stopwatch watch; watch.elapsed() < short_lease * 3 / 2;) {
    Pending next(second, "a");
    lock.renew();
    lock.release();
    next.take().release();
    lock = first.acquire("a", {.ttl = long_lease});
  }
  CHECK(lock.held());
  CHECK_FALSE(needs_disk.done());

  faults.mend_disk();
  CHECK(needs_disk.take().held());
}

TEST_CASE("with a full disk the broker says so and serves the sessions that it has") {
  Faults faults;
  Broker broker({.env = faults.env()});
  Client client = broker.client();
  const Lock lock = client.acquire("a");

  faults.fill_disk();
  Client newcomer = broker.client({.connect_timeout = 2s});
  const Error no_session = error_of([&] { newcomer.connect(); });
  CHECK(no_session.code() == ErrorCode::storage);
  CHECK_THAT(no_session.what(), Contains("full"));
  CHECK(code_of([&] { (void)client.acquire_detached("b", {.ttl = long_lease}); }) == ErrorCode::storage);
  CHECK_THAT(broker.log(), Contains("full"));
  CHECK_THAT(broker.status().notes.at(0), Contains("full"));
  CHECK(client.acquire("c").token() > lock.token());
  CHECK(lock.held());

  faults.mend_disk();
  REQUIRE(eventually([&] { return broker.status().notes.empty(); }));
  CHECK(newcomer.acquire("b", {.timeout = patience}).held());
}

TEST_CASE("a broker does not start on a full disk but does once there is room") {
  Faults faults;
  Broker broker({.env = faults.env(), .start = GENERATE(false, true)});
  if (fs::exists(broker.data())) broker.kill();
  faults.fill_disk();
  CHECK_THAT(refusal(broker.command(), faults.env()), Contains("full") && Contains(broker.data()));

  faults.mend_disk();
  broker.start();
  CHECK(broker.client().acquire("a").held());
}

TEST_CASE("a second broker cannot use a data folder that is in use") {
  Broker broker;
  Client client = broker.client();
  const Lock lock = client.acquire("a");
  const PortBlock ports;

  CHECK_THAT(refusal({program("batond"), "--listen", ports.address(), "--data", broker.data()}),
             Contains("another") && Contains(broker.data()));
  CHECK(client.check("a", lock.token()));
}

TEST_CASE("a broker refuses a data folder that it cannot write") {
  Broker broker({.start = false});
  fs::path read_only = broker.data();
  SECTION("an empty folder") { fs::create_directory(read_only); }
  SECTION("a folder that was in use") {
    broker.start();
    broker.kill();
    read_only /= GENERATE("baton.db", "baton.db-wal", "baton.lock");
  }
  CAPTURE(read_only);
  fs::permissions(read_only, fs::perms::owner_read | fs::perms::owner_exec);
  // Makes root's children obey permissions. Anyone else's already do.
  prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);

  CHECK_THAT(refusal(broker.command()),
             Contains(broker.data()) &&
                 (Contains("read-only") || Contains("readonly") || Contains("Permission denied")));
}

TEST_CASE("a broker refuses a data folder that is a file") {
  const Broker broker({.start = false});
  write_file(broker.data(), "notes");
  CHECK_THAT(refusal(broker.command()), Contains(broker.data()) && Contains("directory"));
  CHECK(read_file(broker.data()) == "notes");
}

TEST_CASE("a broker never starts afresh from a damaged store") {
  Broker broker;
  (void)broker.client().acquire_detached("a", {.ttl = 1h});
  const fs::path database = broker.data() / "baton.db";
  const fs::path journal = broker.data() / "baton.db-wal";

  const auto cut_in_half = [](const fs::path& file) { fs::resize_file(file, fs::file_size(file) / 2); };
  const auto overwrite = [](const fs::path& file, std::size_t from) {
    write_file(file, read_file(file).substr(0, from) + std::string(fs::file_size(file) - from, 'x'));
  };

  SECTION("after a clean stop") {
    broker.stop();
    SECTION("database deleted") { REQUIRE(fs::remove(database)); }
    SECTION("database emptied") { fs::resize_file(database, 0); }
    SECTION("database cut in half") { cut_in_half(database); }
    SECTION("database overwritten") { overwrite(database, 0); }
    SECTION("database overwritten behind its first page") { overwrite(database, 4096); }
  }
  SECTION("after kill -9") {
    broker.kill();
    SECTION("database deleted") { REQUIRE(fs::remove(database)); }
    SECTION("database emptied") { fs::resize_file(database, 0); }
    SECTION("journal deleted") { REQUIRE(fs::remove(journal)); }
    SECTION("journal cut in half") { cut_in_half(journal); }
    SECTION("journal overwritten") { overwrite(journal, 0); }
  }

  // A failed start must not tidy away the evidence, or a supervisor's retry would succeed.
  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK_THAT(refusal(broker.command()), Contains("damaged") && Contains(broker.data()));
  }
}

TEST_CASE("damage to the database that its journal makes good loses nothing") {
  Broker broker;
  Client client = broker.client();
  const DetachedHold hold = client.acquire_detached("a", {.ttl = 1h});
  broker.kill();
  const fs::path database = broker.data() / "baton.db";
  const std::string intact = read_file(database);
  constexpr std::size_t page = 4096;
  write_file(database, intact.substr(0, page) + std::string(intact.size() - page, 'x'));

  broker.start();
  CHECK(client.check("a", hold.token));
  CHECK(client.acquire("b").token() > hold.token);
}

}  // namespace
}  // namespace baton::test
