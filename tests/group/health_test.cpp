// Healthy means able to commit and to fail over now.
#include "tests/group/scene.h"
#include "tests/support/etcd_cluster.h"
#include "tests/support/keys.h"

namespace baton::test {
namespace {

std::string page_of(const Daemon& member, const std::string& path) {
  return run({"curl", "-s", "--noproxy", "*", "-w", "%{http_code}",
              "127.0.0.1:" + std::to_string(member.port(3)) + path})
      .out;
}

bool shows(const Daemon& member, const std::string& metric) {
  return eventually(
      [&] { return page_of(member, "/metrics").find("\nbaton_" + metric + "\n") != std::string::npos; });
}

void check_switchover_is_refused(Group& group, const std::string& cause) {
  Member& primary = group.primary();
  const std::uint64_t epoch = primary.status().epoch;
  const Outcome refused = run(group.baton({"switchover"}));
  CHECK(refused.code == 69);
  CHECK_THAT(refused.err, Contains(cause));
  CHECK(primary.status().role == Role::primary);
  CHECK(primary.status().epoch == epoch);
  primary.await_note(cause);
  CHECK(shows(primary, "arbiter_works 0"));
  CHECK(shows(primary, "can_fail_over 0"));
  CHECK(shows(primary, "can_commit 1"));
  CHECK(group.client().acquire("still served").held());
}

TEST_CASE("with a full etcd a switchover is refused, and works again once there is room") {
  EtcdCluster etcd;
  etcd.enable_users();
  Flags flags = etcd.flags();
  flags.insert({{"--etcd-user", "baton"}, {"--etcd-password-file", etcd.file("password")}});
  Group group({.arbiter = ArbiterKind::none, .flags = flags});
  Member& standby = group.standby();
  CHECK(shows(standby, "can_fail_over 1"));

  etcd.fill();
  check_switchover_is_refused(group, "database space exceeded");
  standby.await_note("alarm disarm");
  CHECK_THAT(page_of(standby, "/readyz"), Contains("arbiter") && Contains("503"));

  etcd.make_room();
  etcd.shell("ctl user passwd baton --interactive=false <<END\nanother\nEND\necho another >password");
  etcd.kill(0);
  CHECK(eventually([&] { return run(group.baton({"switchover"})).code == 0; }));
  CHECK(&group.primary() == &standby);
}

TEST_CASE("with a witness whose disk is full a switchover is refused") {
  Faults faults;
  const PortBlock ports;
  const TempDir folder;
  const Process witness(
      {program("batond"), "witness", "--listen", ports.address(), "--data", folder / "data"},
      {.env = faults.env()});
  Group group({.arbiter = ArbiterKind::none, .flags = {{"--arbiter", "witness://" + ports.address()}}});
  faults.fill_disk();
  check_switchover_is_refused(group, "cannot write to the data folder");
  faults.mend_disk();
  CHECK(shows(group.primary(), "can_fail_over 1"));
}

TEST_CASE("a primary that has lost both its standby and the arbiter is not ready") {
  Group group;
  Member& primary = group.primary();
  Member& standby = group.standby();
  group.arbiter().kill();
  CHECK(shows(primary, "can_fail_over 0"));
  CHECK(page_of(primary, "/readyz") == "primary\n200");
  standby.kill();
  CHECK(shows(primary, "can_commit 0"));
  CHECK_THAT(page_of(primary, "/readyz"), Contains("cannot commit") && Contains("503"));
  group.arbiter().start();
  CHECK(shows(primary, "ready 1"));
}

TEST_CASE("a pair with no arbiter says so in its status, but raises no alert") {
  Group group({.arbiter = ArbiterKind::none});
  group.primary().await_note("--arbiter none");
  CHECK(shows(group.primary(), "notes 0"));
  CHECK(shows(group.primary(), "can_fail_over 1"));
}

TEST_CASE("members whose keys differ say so") {
  Group group({.keyed = true});
  const Keys more;
  const TempDir folder;
  Member& standby = group.standby();
  const std::string shared = standby.flags().at("--config");
  write_file(folder / "own.toml", read_file(shared) + more.entry("newcomer", "user"));
  CHECK_THAT(standby.notes(), !Contains("[[keys]]"));
  standby.stop();
  standby.flags()["--config"] = folder / "own.toml";
  standby.start();
  for (const Member& member : group.members()) member.await_note("differ from this broker's");
}

TEST_CASE("a mistake in setting up etcd is reported with the setting to correct") {
  const std::string cure =
      GENERATE(as<std::string>(), "enable-grpc-gateway", "clientAuth", "--etcd-user", "no common name");
  EtcdCluster etcd({.size = 1,
                    .has_gateway = cure != "enable-grpc-gateway",
                    .gateway_may_be_client = cure != "clientAuth"});
  Flags flags = etcd.flags();
  if (cure == "--etcd-user" || cure == "no common name") etcd.enable_users();
  if (cure == "no common name")
    flags["--etcd-cert"] = etcd.file("root.pem"), flags["--etcd-key"] = etcd.file("root.key");
  Group group({.arbiter = ArbiterKind::none, .flags = flags, .start = false});
  group[0].start();
  group[0].await_note(cure);
  CHECK(group[0].status().role == Role::standby);
}

TEST_CASE("a certificate for etcd that is renewed on disk is used without a restart") {
  const EtcdCluster etcd({.size = 1});
  Flags flags = etcd.flags();
  flags["--etcd-cert"] = etcd.file("stranger.pem");
  flags["--etcd-key"] = etcd.file("stranger.key");
  Group group({.arbiter = ArbiterKind::none, .flags = flags, .start = false});
  for (Member& member : group.members()) member.start();
  group[0].await_note("--etcd-cert");
  etcd.shell("cp broker.pem stranger.pem; cp broker.key stranger.key");
  group.await_in_sync();
  CHECK(group.client().acquire("job").held());
}

}  // namespace
}  // namespace baton::test
