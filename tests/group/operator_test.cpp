// What operators see and do: status, switchover, stopping, promotion, and running with no arbiter.
#include "tests/group/scene.h"

namespace baton::test {
namespace {

// A forced promotion waits out the cap.
constexpr std::chrono::seconds low_cap = 2s;
Flags with_low_cap() { return {{"--max-session-timeout", "2s"}}; }

Client capped_client(const Group& group) {
  return group.client({.session_timeout = low_cap, .connect_timeout = patience});
}

std::string json_of(const Member& member, const std::string& role, std::uint64_t epoch, bool in_sync) {
  return R"({"address":")" + member.address() + R"(","role":")" + role + R"(","epoch":)" +
         std::to_string(epoch) + R"(,"in_sync":)" + (in_sync ? "true" : "false");
}

TEST_CASE("baton status shows each member's role, epoch and whether it is in sync") {
  Group group;
  Member& first = group.primary();
  Member& second = group.standby();
  const Outcome healthy = run(group.baton({"status", "--json"}));
  CHECK(healthy.code == 0);
  CHECK_THAT(healthy.out,
             Contains(json_of(first, "primary", 1, false)) && Contains(json_of(second, "standby", 1, true)));
  CHECK_THAT(first.notes() + second.notes(), Catch::Equals(""));

  first.kill();
  second.await_note("no standby is in sync");
  const Outcome degraded = run(group.baton({"status", "--json", "--connect-timeout", "2s"}));
  CHECK(degraded.code == 0);
  CHECK_THAT(degraded.out, Contains(json_of(first, "unreachable", 0, false)) &&
                               Contains(json_of(second, "primary", 2, false)));
}

TEST_CASE("baton switchover swaps the roles, and each change is logged once with its reason") {
  Group group(each_pair());
  Line line(group);
  Traffic traffic(group);
  for (int round = 0; round < 2; ++round) {
    Member& old = group.primary();
    Member& heir = group.standby();
    const std::uint64_t epoch = old.status().epoch + 1;
    const Outcome outcome = run(group.baton({"switchover", "--json"}));
    CHECK(outcome.code == 0);
    CHECK_THAT(outcome.out, Contains(json_of(heir, "primary", epoch, false)));
    CHECK(&group.standby() == &old);
    traffic.check_flows();

    const std::string in_epoch = "primary in epoch " + std::to_string(epoch);
    CHECK(old.times_logged("no longer primary: handing over to " + heir.address() +
                           ", since an operator asked") == 1);
    CHECK(heir.times_logged(in_epoch + ": " + old.address() + " handed over") == 1);
    CHECK(old.times_logged("standby of " + heir.address() + ", which is " + in_epoch) == 1);
  }
  line.check_served_in_order();
}

TEST_CASE("a switchover with no standby is refused") {
  Group group;
  group.standby().stop();
  const Outcome outcome = run(group.baton({"switchover", "--connect-timeout", "2s"}));
  CHECK(outcome.code == 69);
  CHECK_THAT(outcome.err, Contains("needs an in-sync standby"));
  CHECK(group.primary().status().epoch == 1);
}

TEST_CASE("SIGTERM on each member in turn upgrades a pair with no loss") {
  Group group(each_pair());
  Line line(group);
  Traffic traffic(group);
  Member& first = group.primary();
  Member& second = group.standby();

  CHECK(second.stop() == 0);
  first.await_log("dropping standby " + second.address() + ": it is stopping");
  traffic.check_flows();
  second.start();
  group.await_in_sync();

  CHECK(first.stop() == 0);
  CHECK(first.times_logged("handing over to " + second.address() + ", since it is stopping") == 1);
  second.await_log("primary in epoch 2: ");
  traffic.check_flows();
  first.start();
  CHECK(&group.standby() == &first);
  line.check_served_in_order();
}

TEST_CASE("a primary with neither standby nor arbiter stops granting, and says what it needs") {
  Group group({.sync = each_mode()});
  Client holder = group.client({.session_timeout = 2s});
  const Lock lock = holder.acquire("a");
  Client client = patient_client(group);
  Pending wait(client, "a");
  group.await_waiters("a", 1);
  Member& primary = group.primary();
  Member& standby = group.standby();

  group.arbiter().kill();
  standby.kill();
  primary.await_note("needs standby " + standby.address() + " back, or the arbiter");
  CHECK(eventually([&] { return !lock.held(); }));
  CHECK(throughout(500ms, [&] { return !wait.done(); }));

  group.arbiter().start();
  CHECK(wait.take().token() > lock.token());
}

TEST_CASE("a standby that was out of sync takes over only by baton promote --force") {
  Group group({.arbiter = each_arbiter(), .flags = with_low_cap()});
  Member& old = group.primary();
  Member& stale = group.standby();
  stale.kill();
  old.await_note("no standby is in sync");
  Client client = capped_client(group);
  const std::uint64_t token = client.acquire("a").token();
  old.kill();
  stale.start();
  stale.await_note("it was not in sync");

  const auto on_stale = [&](const std::string& words) {
    return run({"sh", "-c", "\"$0\" " + words, program("baton")},
               {.env = {{"BATON_BROKER", stale.address()}}});
  };
  const Outcome status = on_stale("status");
  CHECK(status.code == 69);
  CHECK_THAT(status.out, Contains("baton promote --force"));
  const Outcome unforced = on_stale("promote");
  CHECK(unforced.code == 64);
  CHECK_THAT(unforced.err, Contains("--force") && Contains("holders"));
  CHECK(stale.status().role == Role::standby);

  const Stopwatch since_promotion;
  CHECK(on_stale("promote --force").code == 0);
  CHECK(client.acquire("a").token() > token);
  CHECK(since_promotion.elapsed() >= low_cap);
  CHECK(stale.times_logged("an operator forced it") == 1);
  old.start();
  CHECK(&group.standby() == &old);
}

TEST_CASE("baton promote --force leaves a healthy group alone") {
  Group group;
  const Outcome outcome = run(group.baton({"promote", "--force"}));
  CHECK(outcome.code == 69);
  CHECK_THAT(outcome.err, Contains("already primary"));
  const Outcome on_standby =
      run({program("baton"), "--broker", group.standby().address(), "promote", "--force"});
  CHECK(on_standby.code == 69);
  CHECK_THAT(on_standby.err, Contains("use baton switchover"));
  CHECK(group.primary().status().epoch == 1);
}

TEST_CASE("with no arbiter, both members warn, and the standby takes over when a client asks") {
  Group group({.sync = each_mode(), .arbiter = ArbiterKind::none, .flags = with_low_cap()});
  for (const Member& member : group.members()) {
    CHECK(member.times_logged("--arbiter none: a partition") == 1);
    CHECK_THAT(run(group.baton({"status"})).out,
               Contains(member.address() + ": --arbiter none: a partition"));
  }
  Member& old = group.primary();
  Member& heir = group.standby();
  old.kill();
  heir.await_note("takes over when a client");
  CHECK(heir.status().role == Role::standby);

  CHECK(capped_client(group).acquire("a").held());
  CHECK(heir.times_logged("a client cannot reach it either") == 1);
  old.start();
  CHECK(&group.standby() == &old);
}

TEST_CASE("with no arbiter, holds and waits survive a kill, a freeze and a switchover") {
  Group group({.sync = each_mode(), .arbiter = ArbiterKind::none});
  Line line(group);
  Traffic traffic(group);
  Member& first = group.primary();
  Member& second = group.standby();

  first.kill();
  traffic.check_flows();
  first.start();
  CHECK(&group.standby() == &first);

  second.freeze();
  traffic.check_flows();
  second.thaw();
  CHECK(&group.standby() == &second);

  CHECK(group.client().switchover().address == second.address());
  traffic.check_flows();
  line.check_served_in_order();
}

TEST_CASE("with no arbiter, a frozen primary is replaced though its clients have nothing to say") {
  Group group({.sync = each_mode(), .arbiter = ArbiterKind::none});
  Line line(group);
  Member& heir = group.standby();
  group.primary().freeze();
  heir.await_log("a client cannot reach it either");
  REQUIRE_THAT(heir.notes(), !Contains("without being in sync"));
  line.check_served_in_order();
}

}  // namespace
}  // namespace baton::test
