// An operator's slips with folders, names and promotions, each of which could give a lock two holders.
#include "tests/group/scene.h"
#include "tests/support/keys.h"

namespace baton::test {
namespace {

namespace fs = std::filesystem;

Flags quick_promotions() {
  return {{"--max-session-timeout", "2s"}, {"--max-earlier-session-timeout", "2s"}};
}

Client brief_client(const Group& group) {
  return group.client({.session_timeout = 2s, .connect_timeout = patience});
}

DetachedHold take_keepsake(const Group& group) {
  return brief_client(group).acquire_detached("keepsake", {.ttl = 1h});
}

bool stands(const Group& group, const DetachedHold& hold) {
  return brief_client(group).check("keepsake", hold.token);
}

Outcome promote_among(const std::string& brokers) {
  return run({program("baton"), "--broker", brokers, "promote", "--force"});
}

void copy_over(const Daemon& from, Daemon& to) {
  to.wipe();
  fs::copy(from.data(), to.data());
}

TEST_CASE("a copy of the primary's folder takes nothing over, and says that it is a copy") {
  Group group({.arbiter = GENERATE(ArbiterKind::witness, ArbiterKind::none), .flags = quick_promotions()});
  Member& original = group.primary();
  Member& copy = group.standby();
  copy.stop();
  const bool is_clean = GENERATE(true, false);
  is_clean ? static_cast<void>(original.stop()) : original.freeze();
  copy_over(original, copy);
  is_clean ? original.start() : original.thaw();
  if (is_clean && original.flags()["--arbiter"] == "none") {
    original.await_note("promote --force");
    REQUIRE(promote_among(original.address()).code == 0);
  }
  const DetachedHold hold = take_keepsake(group);
  original.kill();

  // A start that gets nowhere must not make it forget that it is a copy.
  for (int start = 0; start < 2; ++start) {
    if (start != 0) copy.stop();
    copy.start();
    copy.await_note("may not take over");
  }
  CHECK(copy.times_logged("its data folder was moved or copied, so") == 2);
  CHECK(copy.status().role == Role::standby);

  original.start();
  if (original.flags()["--arbiter"] == "none") {
    original.await_note("data that is now missing");
    REQUIRE(promote_among(group.addresses()).code == 0);
  }
  CHECK(&group.standby() == &copy);
  CHECK(stands(group, hold));
}

TEST_CASE("a primary's folder that is really moved leads again, and the one left behind does not") {
  Group group({.flags = quick_promotions()});
  Member& old = group.primary();
  Member& other = group.standby();
  other.stop();
  const DetachedHold hold = take_keepsake(group);
  old.stop();
  Member& moved = group.members().emplace_back();
  moved.flags() = old.flags();
  const bool leaves_original = GENERATE(true, false);
  leaves_original ? fs::copy(old.data(), moved.data()) : fs::rename(old.data(), moved.data());
  other.flags()["--peer"] = moved.address();
  moved.start();
  moved.await_note("which may have the original");
  other.start();
  CHECK(&group.standby() == &other);
  CHECK(stands(group, hold));

  if (!leaves_original) return;
  const std::uint64_t epoch = moved.status().epoch;
  old.start();
  old.await_note("may not take over");
  CHECK(group.primary().status().epoch == epoch);
}

TEST_CASE("a lone broker's folder can be moved, but a copy made while it ran needs a promotion") {
  Group group({.size = 1, .flags = quick_promotions()});
  const DetachedHold hold = take_keepsake(group);
  Member& next = group.members().emplace_back();
  next.flags() = group[0].flags();
  const bool is_clean = GENERATE(true, false);
  is_clean ? static_cast<void>(group[0].stop()) : group[0].kill();
  copy_over(group[0], next);
  next.start();
  if (!is_clean) {
    next.await_note("is a copy");
    CHECK(next.status().role == Role::standby);
    CHECK(promote_among(next.address()).code == 0);
  }
  CHECK(stands(group, hold));
  next.kill();
  next.start();
  CHECK(stands(group, hold));
  CHECK(next.times_logged("has a new place") == 1);
}

TEST_CASE("a standby's folder syncs at a new address") {
  Group group;
  Member& primary = group.primary();
  Member& old = group.standby();
  Member& moved = group.members().emplace_back();
  moved.flags() = old.flags();
  old.stop();
  primary.stop();
  primary.flags()["--peer"] = old.address() + "," + moved.address();
  primary.start();
  old.start();
  CHECK(&group.standby() == &old);
  old.stop();
  fs::rename(old.data(), moved.data());
  moved.start();
  CHECK(&group.standby() == &moved);
}

TEST_CASE("a promotion goes to the newest commit, and says what it discards") {
  Group group({.flags = quick_promotions()});
  Member& fresh = group.primary();
  Member& stale = group.standby();
  stale.stop();
  const DetachedHold hold = take_keepsake(group);
  fresh.kill();
  group.arbiter().kill();
  group.arbiter().wipe();
  group.arbiter().start();
  for (Member& member : group.members()) member.start();
  for (const Member& member : group.members()) member.await_note("lost its record");

  const Outcome on_stale = promote_among(stale.address());
  CHECK(on_stale.code == 69);
  CHECK_THAT(on_stale.err, Contains("It has 0 detached") && Contains(fresh.address() + " has newer data"));
  const Outcome on_both = promote_among(stale.address() + "," + fresh.address());
  CHECK(on_both.code == 0);
  CHECK_THAT(on_both.err, Contains("promoting " + fresh.address() + " discards nothing from epoch 1"));
  CHECK(stands(group, hold));
}

TEST_CASE("an empty pair cannot be promoted under a name that is in use") {
  Group first({.arbiter = each_arbiter()});
  Group second({.flags = {{"--arbiter", first.arbiter().url("test")}}, .start = false});
  for (Member& member : second.members()) member.start();
  second[0].await_note("may not take over");
  CHECK_THAT(second[0].notes(), Contains("use another name") && !Contains("promote"));
  const Outcome outcome = promote_among(second.addresses());
  CHECK(outcome.code == 69);
  CHECK_THAT(outcome.err, Contains("use another name"));
  CHECK(first.standby().status().epoch == 1);
}

TEST_CASE("a pair that has lost every folder starts again under a new name, and outwaits the old leases") {
  Group group({.flags = quick_promotions()});
  Client client = brief_client(group);
  const Lock lock = client.acquire("a");
  for (Member& member : group.members()) {
    member.kill();
    member.wipe();
    member.flags()["--arbiter"] = group.arbiter().url("second");
  }
  group[0].start();
  CHECK(promote_among(group[0].address()).code == 0);
  group[1].start();
  CHECK(brief_client(group).acquire("a").token() > lock.token());
  CHECK_FALSE(lock.held());
}

TEST_CASE("members of a new pair that were given different arbiters found one group") {
  Group group({.start = false});
  group[1].flags()["--arbiter"] = group.arbiter().url("mistyped");
  for (Member& member : group.members()) member.start();
  REQUIRE(eventually([&] { return group[0].status().epoch != 0 && group[1].status().epoch != 0; }));
  REQUIRE(group[0].status().group == group[1].status().group);
  (&group.primary() == &group[0] ? group[1] : group[0]).await_note("correct --arbiter");
}

TEST_CASE("a promotion outwaits the cap that the last primary had") {
  Group group({.flags = {{"--max-session-timeout", "10m"}}});
  Member& primary = group.primary();
  Member& stale = group.standby();
  (void)take_keepsake(group);
  stale.stop();
  primary.kill();
  stale.flags()["--max-session-timeout"] = "1s";
  stale.start();
  CHECK(promote_among(stale.address()).code == 0);
  CHECK_THAT(stale.notes(), Contains("no grants for 10m"));
}

TEST_CASE("a promotion is refused beside a member that runs but refuses the key") {
  const Keys keys;
  const std::string entries = keys.entry("broker", "broker") + keys.entry("admin", "admin");
  KeyedDaemon one(keys, "broker", entries);
  KeyedDaemon odd(keys, "other", entries);
  one.flags = {"--peer", odd.address(), "--arbiter", "none"};
  odd.flags = {"--peer", one.address(), "--arbiter", "none"};
  one.start();
  odd.start();
  odd.await_log("cannot talk to");
  Client admin = keys.client("admin", {odd.address()}, {"other"});
  CHECK_THAT(error_of([&] { admin.force_promote(); }).what(), Contains("It is running, and may be primary"));
}

TEST_CASE("with no arbiter, a standby that has restarted waits for the primary or an operator") {
  Group group({.arbiter = ArbiterKind::none, .flags = quick_promotions()});
  Member& primary = group.primary();
  Member& standby = group.standby();
  standby.stop();
  const DetachedHold hold = take_keepsake(group);
  primary.kill();
  standby.start();
  const Outcome outcome = run(
      group.baton({"run", "--session-timeout", "2s", "--connect-timeout", "3s", "keepsake", "--", "true"}));
  CHECK(outcome.code == 69);
  CHECK_THAT(outcome.err, Contains("it has restarted or was dropped"));
  primary.start();
  CHECK(stands(group, hold));
}

TEST_CASE("baton status and promote refuse a list of two groups") {
  Group one({.size = 1});
  Group other({.size = 1});
  const std::string both = one.addresses() + "," + other.addresses();
  const Outcome status = run({program("baton"), "--broker", both, "status"});
  CHECK(status.code == 64);
  CHECK_THAT(status.err, Contains(one.addresses()) && Contains(other.addresses()) && Contains("unrelated"));
  const Outcome promotion = promote_among(both);
  CHECK(promotion.code == 64);
  CHECK_THAT(promotion.err, Contains("different groups"));
}

}  // namespace
}  // namespace baton::test
