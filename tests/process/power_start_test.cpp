// A lone broker loses power while it makes, opens or closes its data folder.
#include <linux/capability.h>
#include <sys/prctl.h>

#include <csignal>

#include "tests/support/fixtures.h"
#include "tests/support/power.h"

namespace baton::test {
namespace {

// It has to make the folders above its data folder too.
struct DeepBroker final : Daemon {
  DeepBroker() : Daemon({}) {}
  using Daemon::process;

  [[nodiscard]] std::vector<std::string> command() const override {
    return {program("batond"), "--listen", address(), "--data", folder()};
  }
  [[nodiscard]] std::filesystem::path folder() const { return data() / "lib" / "baton"; }
  [[nodiscard]] Client client() const {
    return Client({.brokers = {address()}, .session_timeout = long_lease, .connect_timeout = patience});
  }
};

// Kills a starting broker once it has made `syncs` syncs. Returns false if its start was over by then.
bool interrupt_start(const DeepBroker& broker, Power& power, int syncs) {
  power.stall_after(syncs);
  Process starting(broker.command(), {.env = broker.env});
  // The history's log is the last file that it makes.
  const auto has_started = [&] {
    return starting.err().find("listening on") != std::string::npos &&
           exists(broker.folder() / "history.db-wal");
  };
  await("a sync to stall", [&] { return power.is_stalled() || has_started() || !starting.running(); });
  INFO(starting.err());
  REQUIRE(starting.end_with(SIGKILL) == 128 + SIGKILL);
  return !has_started();
}

TEST_CASE("a new data folder survives a power cut") {
  const bool syncs_work = GENERATE(true, false);
  DeepBroker broker;
  Power power(broker);
  SECTION("which the broker makes") {}
  SECTION("which was made for it a moment ago") { create_directories(broker.folder()); }
  if (!syncs_work) power.ignore_syncs();
  broker.start();
  Client client = broker.client();
  const DetachedHold hold = client.acquire_detached("a", {.ttl = long_lease});

  power.cut();
  broker.start();
  CHECK(client.check("a", hold.token) == syncs_work);
}

TEST_CASE("a broker makes its data folder below one that it may not read") {
  using std::filesystem::perms;
  DeepBroker broker;
  create_directories(broker.folder().parent_path());
  permissions(broker.data(), perms::owner_exec);
  // Makes root's children obey permissions. Anyone else's already do.
  for (const int capability : {CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH}) prctl(PR_CAPBSET_DROP, capability);
  CHECK_NOTHROW(broker.start());
  permissions(broker.data(), perms::owner_all);
}

TEST_CASE("a broker starts after a power cut at any sync of its first start") {
  int syncs = 0;
  for (bool was_starting = true; was_starting; ++syncs) {
    CAPTURE(syncs);
    DeepBroker broker;
    Power power(broker);
    was_starting = interrupt_start(broker, power, syncs);
    power.cut(syncs);
    broker.start();
    Client client = broker.client();
    CHECK(client.acquire("a").held());
    CHECK(client.history().notes.empty());
    CHECK_THAT(broker.log(), !Contains("damaged"));
  }
  CHECK(syncs > 1);
}

TEST_CASE("a power cut at any sync of a later start loses nothing") {
  const bool stops_cleanly = GENERATE(false, true);
  DeepBroker broker;
  Power power(broker);
  broker.start();
  const DetachedHold hold = broker.client().acquire_detached("a", {.ttl = 1h});
  int syncs = 0;
  for (bool was_starting = true; was_starting; ++syncs) {
    CAPTURE(stops_cleanly, syncs);
    if (stops_cleanly) {
      REQUIRE(broker.stop() == 0);
    } else {
      power.cut();
    }
    was_starting = interrupt_start(broker, power, syncs);
    power.cut(syncs);
    broker.start();
    CHECK(broker.client().inspect("a").holders.at(0).token == hold.token);
  }
  CHECK(syncs > 1);
  CHECK_THAT(broker.log(), !Contains("damaged"));
}

TEST_CASE("a power cut at any sync of a clean stop loses nothing") {
  DeepBroker broker;
  Power power(broker);
  broker.start();
  const DetachedHold hold = broker.client().acquire_detached("a", {.ttl = 1h});
  int syncs = 0;
  for (bool was_stopping = true; was_stopping; ++syncs) {
    CAPTURE(syncs);
    power.stall_after(syncs);
    broker.process().signal(SIGTERM);
    await("a sync to stall", [&] { return power.is_stalled() || !broker.process().running(); });
    was_stopping = broker.process().running();
    if (!was_stopping) REQUIRE(broker.stop() == 0);
    power.cut(syncs);
    broker.start();
    CHECK(broker.client().inspect("a").holders.at(0).token == hold.token);
  }
  CHECK(syncs > 1);
  CHECK_THAT(broker.log(), !Contains("damaged"));
}

}  // namespace
}  // namespace baton::test
