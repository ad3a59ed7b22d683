// Routine changes of a group, with real brokers, witnesses and etcd, while clients take turns at a lock.
#include <fstream>
#include <iostream>

#include "tests/group/scene.h"

namespace baton::test {
namespace {

void check_pause(Traffic& traffic, const std::string& change) {
  const std::chrono::milliseconds pause = traffic.take_longest_pause();
  std::cout << "=== " << change << ": grants paused for " << pause.count() << " ms\n";
  CHECK(pause < 2s);
}

Outcome reconfigure(const Group& group, const std::string& arbiter) {
  return run(group.baton({"reconfigure", "--arbiter", arbiter}));
}

// SQLite keeps its user version in the file's header, which is up to date after a clean stop.
int format_of(const Member& member) {
  std::ifstream database(member.data() / "baton.db", std::ios::binary);
  return database.seekg(63).get();
}

TEST_CASE("a lone broker with keys becomes a pair, replaces a lost witness, and goes back to one") {
  Group group({.start = false, .keyed = true});
  Member& first = group[0];
  Member& second = group[1];
  const Flags paired = first.flags();
  for (const char* flag : {"--peer", "--arbiter"}) first.flags().erase(flag);
  first.start();
  second.start();
  Client admin = patient_client(group);
  Line line(group);
  Traffic traffic(group);

  first.stop();
  first.flags() = paired;
  first.start();
  CHECK(&group.standby() == &second);
  check_pause(traffic, "lone to pair");

  group.arbiter().kill();
  const std::unique_ptr<Witness> spare = group.start_witness();
  admin.reconfigure(spare->url("test"));
  check_pause(traffic, "lost witness");

  // The old witness is back, and both members' flags still name it.
  group.arbiter().start();
  first.kill();
  CHECK(&group.primary() == &second);
  first.start();
  CHECK(&group.standby() == &first);
  CHECK_THAT(first.notes(), Contains("set --arbiter " + spare->url("test")));
  CHECK(group.arbiter().times_logged("epoch 3") == 0);
  traffic.take_longest_pause();

  CHECK(admin.reconfigure(std::nullopt).address == second.address());
  check_pause(traffic, "back to one");
  CHECK_THAT(first.notes(), Contains("it was removed"));
  second.kill();
  second.start();
  CHECK(&group.primary() == &second);
  traffic.check_flows();
  line.check_served_in_order();
}

TEST_CASE("a pair moves from a witness to etcd with TLS, once both members have the certificates") {
  const Certificates tls;
  const Etcd etcd(&tls);
  const Flags certificates{
      {"--etcd-ca", tls.ca()}, {"--etcd-cert", tls.certificate()}, {"--etcd-key", tls.key()}};
  Group group({.sync = false, .flags = certificates});
  Member& primary = group.primary();
  Member& standby = group.standby();
  const Flags complete = standby.flags();
  Flags lacking = complete;
  for (const auto& [flag, file] : certificates) lacking.erase(flag);
  standby.stop();
  standby.flags() = lacking;
  standby.start();
  group.await_in_sync();
  const Outcome refused = reconfigure(group, etcd.url("test"));
  CHECK(refused.code == 69);
  CHECK_THAT(refused.err, Contains(standby.address() + " objects") && Contains("--etcd-ca"));
  standby.stop();
  CHECK(format_of(standby) == 1);
  standby.flags() = complete;
  standby.start();
  group.await_in_sync();

  Line line(group, 20ms);
  Traffic traffic(group);
  CHECK(reconfigure(group, etcd.url("test")).code == 0);
  check_pause(traffic, "witness to etcd");
  CHECK(reconfigure(group, etcd.url("test")).code == 0);
  group.arbiter().kill();
  primary.stop();
  CHECK(&group.primary() == &standby);
  traffic.check_flows();
  line.check_served_in_order();
  // Release 0.1 refuses this format, so it cannot go back to the witness.
  CHECK(format_of(primary) == 2);
}

TEST_CASE("baton reconfigure refuses a wrong arbiter, and leaves the group as it was") {
  Group group;
  Group other({.arbiter = ArbiterKind::none, .flags = {{"--arbiter", group.arbiter().url("other")}}});
  const PortBlock dead;
  for (const auto& [arbiter, code, cause] : std::vector<std::tuple<std::string, int, std::string>>{
           {"witnes://a", 64, "is not an arbiter"},
           {"witness://" + group[0].address(), 64, "is a member's address"},
           {"witness://" + other[0].address(), 69, "that is a broker"},
           {"etcd://" + dead.address() + "/a", 69, "it cannot be reached"},
           {group.arbiter().url("other"), 69, "has another group's record"}}) {
    const Outcome outcome = reconfigure(group, arbiter);
    CHECK(outcome.code == code);
    CHECK_THAT(outcome.err, Contains(cause));
  }
  Member& primary = group.primary();
  Member& standby = group.standby();
  primary.stop();
  CHECK(&group.primary() == &standby);
  CHECK(format_of(primary) == 1);
}

TEST_CASE("a pair whose primary restarted after it lost its witness gets a new one with no force") {
  Group group;
  Line line(group);
  Member& last = group.primary();
  group.arbiter().kill();
  last.kill();
  last.start();
  const Witness spare;
  CHECK(reconfigure(group, spare.url("test")).code == 0);
  CHECK(&group.primary() == &last);
  CHECK(patient_client(group).acquire("after the recovery").held());
  line.check_served_in_order();
}

}  // namespace
}  // namespace baton::test
