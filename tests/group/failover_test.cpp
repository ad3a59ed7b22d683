// Members and arbiters die or freeze, under clients that must notice nothing but a pause.
#include <csignal>

#include "tests/group/scene.h"

namespace baton::test {
namespace {

TEST_CASE("the standby takes over from a killed primary, which then rejoins") {
  Group group(each_pair());
  Line line(group);
  Traffic traffic(group);
  Member& old = group.primary();
  Member& heir = group.standby();
  const std::uint64_t epoch = old.status().epoch;

  old.kill();
  CHECK(group.primary().status().epoch == epoch + 1);
  traffic.check_flows();
  line.check_unchanged();
  heir.await_note("no standby is in sync");

  old.start();
  CHECK(&group.standby() == &old);
  traffic.check_flows();
  line.check_served_in_order();
  const std::string next = std::to_string(epoch + 1);
  CHECK(heir.times_logged("primary in epoch " + next + ": ") == 1);
  CHECK(old.times_logged("standby of " + heir.address() + ", which is primary in epoch " + next) == 1);
}

TEST_CASE("a frozen primary is replaced, and after its thaw grants nothing and rejoins") {
  Group group(each_pair());
  Line line(group);
  Traffic traffic(group);
  Member& old = group.primary();
  Member& heir = group.standby();
  Client stranded({.brokers = {old.address()}, .session_timeout = 1s, .connect_timeout = patience});
  stranded.connect();

  old.freeze();
  CHECK(&group.primary() == &heir);
  traffic.check_flows();
  Client client = patient_client(group);
  const Lock lock = client.acquire("new");
  const Pending stale(stranded, "new");  // The old primary believes that it is free.

  old.thaw();
  CHECK(&group.standby() == &old);
  CHECK_FALSE(stale.done());
  traffic.check_flows();
  line.check_served_in_order();
  CHECK(heir.times_logged(old.address() + " was silent for") == 1);
  CHECK(old.times_logged("no longer primary: " + heir.address() + " took over") == 1);
}

TEST_CASE("a standby that dies or freezes is dropped, and rejoins by itself") {
  Group group(each_pair());
  Line line(group);
  Traffic traffic(group);
  Member& primary = group.primary();
  Member& standby = group.standby();
  const std::uint64_t epoch = primary.status().epoch;

  standby.kill();
  primary.await_note("no standby is in sync");
  traffic.check_flows();
  standby.start();
  group.await_in_sync();

  standby.freeze();
  primary.await_note("no standby is in sync");
  traffic.check_flows();
  standby.thaw();
  // Until it reads the news, it still believes that it is in sync.
  await("the standby to be added", [&] { return primary.notes().empty(); });
  CHECK(primary.status().epoch == epoch);
  CHECK(primary.times_logged("dropping standby " + standby.address()) >= 2);

  primary.kill();
  traffic.check_flows();
  line.check_served_in_order();
}

TEST_CASE("a pair carries on without its arbiter, and fails over once that is back") {
  Group group(each_pair());
  Line line(group);
  Traffic traffic(group);
  Member& primary = group.primary();
  Member& standby = group.standby();

  group.arbiter().kill();
  for (const Member& member : group.members()) member.await_note("No failover can happen");
  CHECK_THAT(primary.notes(), Contains(group.arbiter().address()));
  traffic.check_flows();
  CHECK(patient_client(group).acquire("new").held());

  primary.kill();
  CHECK(throughout(500ms, [&] { return standby.status().role == Role::standby; }));
  group.arbiter().start();
  traffic.check_flows();
  line.check_served_in_order();
}

TEST_CASE("holds and waits survive the death of both brokers and the arbiter") {
  Group group(each_pair());
  Line line(group, 300ms);  // No store has the waits, so their ages must tell them apart.
  Traffic traffic(group);
  Client client = patient_client(group);
  const DetachedHold detached = client.acquire_detached("detached", {.ttl = long_lease});

  for (Member& member : group.members()) member.freeze();
  group.arbiter().kill();
  for (Member& member : group.members()) member.kill();
  for (Member& member : group.members()) member.start();
  group.arbiter().start();

  group.await_in_sync();
  traffic.check_flows();
  line.check_served_in_order();
  CHECK(client.check("detached", detached.token));
}

void fail_over_ten_times(bool sync) {
  Group group({.sync = sync, .arbiter = each_arbiter()});
  Line line(group);
  Traffic traffic(group);
  for (int round = 0; round < 10; ++round) {
    Member& old = group.primary();
    const std::uint64_t epoch = old.status().epoch;
    old.kill();
    CHECK(group.primary().status().epoch == epoch + 1);
    old.start();
    traffic.check_flows();
    line.check_unchanged();
    group.await_in_sync();
  }
  line.check_served_in_order();
}

TEST_CASE("ten failovers in a row lose nothing in sync") { fail_over_ten_times(true); }
TEST_CASE("ten failovers in a row lose nothing in async") { fail_over_ten_times(false); }

TEST_CASE("a primary that is restarted at once leaves the group with one primary") {
  Group group({.sync = each_mode()});
  Line line(group, 300ms);
  Traffic traffic(group);
  Member& old = group.primary();
  old.kill();
  old.start();
  group.await_in_sync();
  traffic.check_flows();
  line.check_served_in_order();
}

TEST_CASE("a group of three survives two deaths, one after the other") {
  GroupOptions options = each_pair();
  options.size = 3;
  Group group(options);
  Line line(group);
  Traffic traffic(group);
  for (int deaths = 0; deaths < 2; ++deaths) {
    group.primary().kill();
    traffic.check_flows();
    group.await_in_sync();
  }
  for (Member& member : group.members()) {
    if (!member.is_awake()) member.start();
  }
  group.await_in_sync();
  traffic.check_flows();
  line.check_served_in_order();
}

TEST_CASE("a running baton run and a waiting one notice nothing of a failover") {
  Group group(each_pair());
  const std::string script = "echo $BATON_TOKEN; read -r _; exit 42";
  Process running(group.baton({"run", "--session-timeout", "20s", "job", "-c", script}),
                  {.keep_input_open = true});
  await("the command to start", [&] { return !running.out().empty(); });
  Process waiting(group.baton({"run", "--session-timeout", "20s", "job", "-c", script}));
  group.await_waiters("job", 1);

  group.primary().kill();
  group.await_waiters("job", 1);
  CHECK(std::to_string(group.inspect("job").holders.at(0).token) + "\n" == running.out());
  CHECK(waiting.out().empty());
  running.close_input();
  CHECK(running.wait() == 42);
  CHECK(waiting.wait() == 42);
  CHECK(std::stoull(waiting.out()) > std::stoull(running.out()));
  CHECK_THAT(running.err() + waiting.err(), Catch::Equals(""));
}

TEST_CASE("detached holds keep their handles and TTLs across a failover") {
  Group group(each_pair());
  Client client = patient_client(group);
  const DetachedHold kept = client.acquire_detached("kept", {.ttl = long_lease});
  const DetachedHold released = client.acquire_detached("released", {.ttl = long_lease});
  const DetachedHold brief = client.acquire_detached("brief", {.ttl = short_lease});
  client.renew_detached(kept.handle, 1h);
  client.release_detached(released.handle);

  group.primary().kill();
  CHECK_FALSE(client.try_acquire("kept"));
  CHECK(group.inspect("kept").holders.at(0).ttl_left > 59min);
  CHECK(run(group.baton({"renew", released.handle})).code == 76);
  CHECK(run(group.baton({"release", kept.handle})).code == 0);
  CHECK(client.acquire("kept").token() > brief.token);
  CHECK(client.acquire("brief", {.timeout = patience}).token() > brief.token);
}

TEST_CASE("the lock of a holder that died with the primary passes on") {
  Group group({.sync = each_mode()});
  Process holder(group.baton({"run", "--session-timeout", "2s", "job", "--", "cat"}),
                 {.keep_input_open = true});
  group.await_holders("job", 1);
  const std::uint64_t token = group.inspect("job").holders.at(0).token;
  Client client = patient_client(group);
  Pending wait(client, "job");
  group.await_waiters("job", 1);

  holder.signal(SIGKILL);
  group.primary().kill();
  CHECK(wait.take().token() > token);
}

TEST_CASE("members on ipc addresses fail over and rejoin") {
  Group group({.ipc = true});
  Line line(group);
  Member& old = group.primary();
  old.kill();
  line.check_unchanged();
  old.start();
  CHECK(&group.standby() == &old);
  line.check_served_in_order();
}

}  // namespace
}  // namespace baton::test
