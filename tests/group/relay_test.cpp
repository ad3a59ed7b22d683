// baton relay, with real processes. The contract tests run every kind of lock through one.
#include "tests/support/relay.h"

#include "tests/http/web.h"
#include "tests/process/raw_client.h"

namespace baton::test {
namespace {

TEST_CASE("holders keep their locks through a restart of their relay and a failover") {
  Group group({.keyed = true});
  Relay relay(group, {}, /*ipc=*/GENERATE(false, true));
  Client holder = relay.client({.session_timeout = long_lease, .release_on_disconnect = true});
  Client waiter = relay.client();
  Lock lock = holder.acquire("a");
  Pending wait(waiter, "a");
  group.await_waiters("a", 1);

  GENERATE(true, false) ? relay.kill() : static_cast<void>(relay.stop());
  relay.start();
  group.primary().kill();
  CHECK(waiter.check("a", lock.token()));
  CHECK_FALSE(wait.done());
  const std::uint64_t token = lock.token();
  lock.release();
  CHECK(wait.take().token() > token);
}

TEST_CASE("the death of a relay's client reaches the broker") {
  const Group group({.size = 1});
  const Relay relay(group);
  Worker worker(relay.address(), {.session_timeout = long_lease, .release_on_disconnect = true});
  const std::uint64_t token = worker.acquire("a");
  worker.kill();
  CHECK(relay.client().acquire("a", {.timeout = long_lease / 3}).token() > token);
}

TEST_CASE("a relay lends its key for locks, but not for an administrator's commands") {
  const Group group({.keyed = true});
  const Relay relay(group);
  Client holder = relay.client();
  const Lock lock = holder.acquire("a");
  const auto baton = [&relay](std::vector<std::string> words) {
    words.insert(words.begin(), {program("baton"), "--broker", relay.address()});
    return run(words);
  };
  CHECK(baton({"run", "b", "--", "true"}).code == 0);
  CHECK(baton({"status"}).code == 0);
  CHECK_THAT(baton({"list"}).out, Contains(std::to_string(lock.token())));
  for (const Outcome& refused : {baton({"evict", "a"}), baton({"switchover"})}) {
    CHECK(refused.code == 77);
    CHECK_THAT(refused.err, Contains("--allow-admin"));
  }
  CHECK(holder.check("a", lock.token()));
}

TEST_CASE("a relay's log, health check and clients all say what is wrong with its keys") {
  const Group group({.size = 1, .keyed = true});
  Relay relay(group);
  const Web web(relay.port());
  await("the relay to be ready", [&] { return web.get("/readyz").status == 200; });
  Client client = relay.client();
  client.acquire("a").release();
  CHECK(web.metric("relay_clients") == 1);
  CHECK(web.metric("relay_frames_total{to=\"broker\"}") >= 3);

  relay.kill();
  relay.env.clear();
  relay.start();
  relay.await_log("demands keys: give --key and --broker-key");
  CHECK(web.get("/healthz").status == 200);
  CHECK(web.get("/readyz").status == 503);
  CHECK(web.metric("relay_ready") == 0);
  CHECK_THROWS_WITH(relay.client({.connect_timeout = short_lease}).connect(), Contains("demands keys"));
}

TEST_CASE("a relay refuses settings that cannot work or would expose its key") {
  const PortBlock ports;
  const Keys keys;
  const TempDir folder;
  write_file(folder / "broker.toml", "data = 'here'\r\n");
  const std::string own = ports.address();
  const std::map<std::vector<std::string>, std::string> complaints{
      {{"--listen", own, "--broker", own}, "cannot be its own broker"},
      {{"--listen", own, "--key", keys.file("relay", ".key")}, "--broker-key"},
      {{"--listen", "0.0.0.0:" + std::to_string(ports.port())}, "--insecure"},
      {{"--listen", own, "--config", folder / "broker.toml"}, "a relay has no such setting"},
      {{"--listen", own, "--majority", own}, "See baton relay --help"},
  };
  for (const auto& [flags, complaint] : complaints) {
    std::vector<std::string> words{program("baton"), "relay", "--check-config"};
    words.insert(words.end(), flags.begin(), flags.end());
    const Outcome outcome = run(words);
    CHECK(outcome.code == 64);
    CHECK_THAT(outcome.err, Contains(complaint));
  }
}

TEST_CASE("a client that sends rubbish through a relay is refused, and harms no other") {
  const Group group({.size = 1});
  const Relay relay(group);
  Client client = relay.client();
  const Lock lock = client.acquire("a");
  const std::string closing_the_first = encode(wire::Bundle{{{1, {}}}, true});
  for (const std::string& bytes : {std::string("\xc1"), std::string(1'020'000, 'x'), closing_the_first}) {
    RawClient raw(relay.address());
    raw.send(bytes);
    CHECK_FALSE(raw.receive<wire::Refused>().text.empty());
  }
  CHECK(client.check("a", lock.token()));
}

TEST_CASE("a broker refuses a bundle within a bundle, and a parcel that names no client") {
  const Broker broker;
  RawClient raw(broker);
  raw.send(encode(wire::Bundle{{{7, encode(wire::Bundle{{{8, encode(wire::Status{})}}})}}}));
  const wire::Parcel reply = raw.receive<wire::Deliveries>().parcels.at(0);
  CHECK(reply.client == 7);
  CHECK(std::holds_alternative<wire::Refused>(decode_broker_frame(reply.frame)));
  raw.send(encode(wire::Bundle{{{0, encode(wire::Status{})}}}));
  CHECK(raw.receive<wire::Refused>().code == wire::Code::malformed);
}

}  // namespace
}  // namespace baton::test
