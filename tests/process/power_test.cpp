// A lone broker loses power as soon as it has answered. Each test of that runs again as a control, in which
// the disk ignores syncs, and the same check must find the loss.
#include "tests/support/power.h"

#include "common/system/random.h"
#include "tests/process/raw_client.h"
#include "tests/support/fixtures.h"
#include "tests/support/group.h"

namespace baton::test {
namespace {

struct PoweredBroker {
  PoweredBroker() {
    broker.start();
    client.connect();
  }

  [[nodiscard]] static Client client_at(const std::string& address) {
    return Client({.brokers = {address}, .session_timeout = long_lease, .connect_timeout = patience});
  }

  void cut_power_after(const std::function<void()>& call) {
    if (!syncs_work) power.ignore_syncs();
    power.sync_only_for(call);
    power.cut();
    broker.start();
  }

  const bool syncs_work = GENERATE(true, false);
  Member broker;
  Power power{broker};
  Client client = client_at(broker.address());
};

TEST_CASE_METHOD(PoweredBroker, "a detached hold, its renewal and its release survive a power cut") {
  DetachedHold hold;
  cut_power_after([&] { hold = client.acquire_detached("granted", {.ttl = long_lease}); });
  CHECK(client.check("granted", hold.token) == syncs_work);

  hold = client.acquire_detached("a", {.ttl = long_lease});
  cut_power_after([&] { client.renew_detached(hold.handle, 1h); });
  CHECK((client.inspect("a").holders.at(0).ttl_left.value() > long_lease) == syncs_work);

  cut_power_after([&] { client.release_detached(hold.handle); });
  CHECK(client.try_acquire("a").has_value() == syncs_work);
}

TEST_CASE_METHOD(PoweredBroker, "a success, a definition, a pause and a revocation survive a power cut") {
  Lock job = client.acquire("job", {.once = "today"});
  cut_power_after([&] { job.mark_done(); });
  job.release();
  CHECK(client.once("job", {.once = "today"}, [](Lock&) {}) != syncs_work);

  cut_power_after([&] { client.define("pool", {.limit = 3}); });
  CHECK(client.inspect("pool").definition.has_value() == syncs_work);

  cut_power_after([&] { client.pause("paused"); });
  CHECK(client.inspect("paused").pause.has_value() == syncs_work);

  const Lock lock = client.acquire("revoked");
  cut_power_after([&] { client.revoke("revoked", {.grace = 1h}); });
  const std::vector<HolderInfo> holders = client.inspect("revoked").holders;
  CHECK((!holders.empty() && holders.front().trouble.value_or(Trouble{}).revoked) == syncs_work);
}

TEST_CASE_METHOD(PoweredBroker, "after a power cut a broker waits for the holder of its newest session") {
  Proxy link(broker.port());
  Client absent = client_at(link.address());
  Lock lock;
  cut_power_after([&] {
    lock = absent.acquire("a");
    link.close();
  });

  const Pending rival(client, "a");
  REQUIRE(eventually([&] { return rival.done() || !client.inspect("a").waiters.empty(); }));
  CHECK(rival.done() != syncs_work);
  link.restore();
}

TEST_CASE_METHOD(PoweredBroker, "a power cut repeats no epoch") {
  const auto announced_epoch = [&] {
    BrokerStatus status;
    await("a primary", [&] { return (status = broker.status()).role == Role::primary; });
    return status.epoch;
  };
  power.cut();
  std::uint64_t epoch = 0;
  cut_power_after([&] {
    broker.start();
    epoch = announced_epoch();
  });
  CHECK((announced_epoch() > epoch) == syncs_work);
}

// A majority's client can pass the ceiling in one request, which grants would need 2^18 for.
TEST_CASE_METHOD(PoweredBroker, "a raised token ceiling survives a power cut") {
  const std::uint64_t far_ahead = client.acquire("a").token() + (std::uint64_t{1} << 30);
  RawClient raw(broker.address());
  wire::Requests frame = raw.open_session(long_lease);
  frame.items = {wire::Attach{}, wire::Acquire{1, {"b"}}, wire::Raise{1, 2, far_ahead}};
  cut_power_after([&] {
    raw.send(encode(frame));
    const auto is_done = [](const wire::Event& event) { return std::holds_alternative<wire::Done>(event); };
    while (std::ranges::none_of(raw.receive<wire::Events>().items, is_done)) continue;
  });

  // Recovery would wait for the raw session, and a broker takes its leave only once it leads.
  await("a primary", [&] { return broker.status().role == Role::primary; });
  RawClient leaver(broker.address());
  leaver.send(encode(wire::Leave{.call = 3, .session = frame.session, .secret = frame.secret}));
  CHECK((client.acquire("c", {.timeout = patience}).token() > far_ahead) == syncs_work);
}

TEST_CASE("a broker takes a power cut for a reboot") {
  Member broker;
  Power power(broker);
  const auto boot_on_record = [&] {
    broker.start();
    broker.kill();
    const std::string text = read_file(broker.data() / "baton.lock");
    return text.substr(text.find("boot"));
  };
  const std::string first = boot_on_record();
  CHECK(boot_on_record() == first);
  power.cut();
  CHECK(boot_on_record() != first);
}

}  // namespace
}  // namespace baton::test
