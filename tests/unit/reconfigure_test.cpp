// Routine changes of a group: each with a crash at every step, and with the slips that go with it.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

constexpr const char* second_arbiter = "etcd://second";

std::size_t primaries_in(const World& world) {
  return std::ranges::count_if(world.brokers, [](const FakeBroker& node) { return node.report().primary; });
}

Id order_change(FakeClient& client, const FakeBroker& node, const std::string& arbiter) {
  return client.group().query(wire::Reconfigure{0, arbiter}, node.index);
}

// Empty if the change was made. With no primary, it asks the last one, as the command does.
std::string refusal_of_change(World& world, const std::string& arbiter) {
  const auto rank = [](const FakeBroker& node) {
    const wire::Report report = node.report();
    return std::tuple(report.epoch.number, report.primary, report.led_epoch);
  };
  FakeClient& client = world.add_client();
  const FakeBroker& node = *std::ranges::max_element(world.brokers, {}, rank);
  const auto& error = client.await(order_change(client, node, arbiter)).error;
  return error ? error->what() : "";
}

void make_change(World& world, const std::string& arbiter) {
  REQUIRE(refusal_of_change(world, arbiter) == "");
}

void restart_with_flags(World& world, FakeBroker& node, const std::string& arbiter) {
  world.crash(node);
  world.set_flags(node, arbiter);
  world.start(node);
}

// The first broker is lone, and the others run on empty folders and wait for it.
void start_again_lone(World& world) {
  for (FakeBroker& node : world.brokers) world.wipe(node);
  world.set_flags(world.broker, "");
  for (FakeBroker& node : world.brokers) world.start(node);
  world.arbiter.record = {};
  world.primary();
}

void await_pledge(World& world, const FakeBroker& node) {
  world.run_until([&] { return node.disk.membership.pledge.binding; });
}

// It returns just before the change is on disk, and so before any other member can have heard of it.
void await_decision(World& world, const FakeBroker& node) {
  world.run_until(
      [&] { return node.unwritten_membership && node.unwritten_membership->arrangement.changes != 0; });
}

bool has_stored_a_change(const World& world) {
  return std::ranges::any_of(world.brokers,
                             [](const auto& node) { return node.disk.membership.bars_release_0_1(); });
}

// A holder, a detached hold, and a waiter for each.
class Locks {
 public:
  explicit Locks(World& world)
      : world_(world), holder_(world.add_client(30s)), rival_(world.add_client(30s)) {
    held_ = holder_.hold("a");
    holder_.hold({.terms = {"b", 1h}, .detached = true});
    waits_ = {rival_.ask("a"), rival_.ask("b")};
    world.run_for(100ms);
  }

  // A forced promotion would take a minute.
  void check_kept_and_granting() {
    const Id fresh = rival_.ask("c" + std::to_string(++checks_));
    world_.run_until([&] { return rival_.granted(fresh); }, 5s);
    CHECK(rival_.token(fresh) > holder_.token(held_));
    CHECK(holder_.holds(held_));
    for (const Id wait : waits_) CHECK_FALSE(rival_.outcomes.contains(wait));
  }

 private:
  World& world_;
  FakeClient& holder_;
  FakeClient& rival_;
  Id held_ = 0;
  std::vector<Id> waits_;
  int checks_ = 0;
};

// It differs after each step: a line in a log, a write to a disk, or a swap.
auto progress_of(const World& world) {
  std::vector<std::tuple<std::size_t, broker::MembershipRecord, bool>> members;
  members.reserve(world.brokers.size());
  for (const FakeBroker& node : world.brokers)
    members.emplace_back(node.log.size(), node.disk.membership, node.has_unwritten());
  std::vector<broker::Roster> records;
  records.reserve(world.arbiters.size());
  for (const auto& [name, arbiter] : world.arbiters) records.push_back(arbiter.record);
  return std::pair(members, records);
}

// Returns false if the steps ran out first.
bool take_steps(World& world, int steps) {
  for (; steps > 0; --steps) {
    const Time end = world.now() + 300ms;
    world.run_until(
        [&, before = progress_of(world)] { return progress_of(world) != before || world.now() >= end; });
    if (world.now() >= end) return false;
  }
  return true;
}

struct Story {
  std::string name;
  Deployment deployment;
  std::string target;
  bool is_old_arbiter_lost = false;
  bool starts_lone = false;
};

enum class Victim : std::uint8_t { primary, standby, both, new_arbiter, command };

// Returns whether the change has more steps.
bool crash_at_step(const Story& story, Victim victim, int step) {
  CAPTURE(story.name, victim, step);
  World world(story.deployment);
  if (story.starts_lone) start_again_lone(world);
  Locks locks(world);
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.brokers[primary.index == 0 ? 1 : 0];
  FakeClient& command = world.add_client();
  world.arbiter.down = story.is_old_arbiter_lost;
  story.starts_lone ? restart_with_flags(world, primary, story.target)
                    : void(order_change(command, primary, story.target));
  const bool has_more = take_steps(world, step);

  if (victim == Victim::primary || victim == Victim::both) world.crash(primary);
  if (victim == Victim::standby || victim == Victim::both) world.crash(standby);
  world.arbiters[story.target].down = victim == Victim::new_arbiter;
  world.kill(command);
  world.run_for(1200ms);
  CHECK(primaries_in(world) <= 1);
  world.arbiters[story.target].down = false;
  for (FakeBroker& node : world.brokers) node.replica ? void() : world.start(node);
  world.run_for(story.deployment.has_arbiter ? 1500ms : 3s);
  if (!story.starts_lone) make_change(world, story.target);
  locks.check_kept_and_granting();

  // The old arbiter is back, and the flags still name it.
  world.arbiter.down = false;
  if (!story.target.empty()) world.await_all_in_sync();
  world.run_for(200ms);
  FakeBroker& last = world.primary();
  world.crash(last);
  if (story.target.empty()) {
    world.run_for(1500ms);
    CHECK(primaries_in(world) == 0);
    world.start(last);
  }
  locks.check_kept_and_granting();
  if (story.target.find("://") != std::string::npos)
    CHECK(world.arbiters[story.target].record.primary == world.primary().disk.broker);
  return has_more;
}

void crash_at_every_step(const Story& story) {
  using enum Victim;
  for (const Victim victim : {primary, standby, both, new_arbiter, command}) {
    if (victim == new_arbiter && story.target.find("://") == std::string::npos) continue;
    int steps = 0;
    while (crash_at_step(story, victim, steps)) ++steps;
    CHECK(steps >= 6);
  }
}

}  // namespace

TEST_CASE("a lone broker becomes a pair, with a crash at every step") {
  crash_at_every_step({.name = "pair", .deployment = {2}, .target = first_arbiter, .starts_lone = true});
}

TEST_CASE("a lost witness is replaced, with a crash at every step") {
  crash_at_every_step({"replace", {2}, "witness://spare", true});
}

TEST_CASE("a group moves to etcd, with a crash at every step") {
  crash_at_every_step(
      GENERATE(Story{"pair", {2, false}, second_arbiter}, Story{"three", {3}, second_arbiter}));
}

TEST_CASE("a pair goes back to one broker, with a crash at every step") {
  crash_at_every_step({"alone", {2}, "", GENERATE(false, true)});
}

TEST_CASE("a pair gets an arbiter or gives it up, with a crash at every step") {
  crash_at_every_step(
      GENERATE(Story{"gets", {2, true, false}, second_arbiter}, Story{"gives up", {2}, "none"}));
}

TEST_CASE("a change keeps the epoch, and is answered once the standby can take over") {
  World world({2});
  const wire::Epoch epoch = world.primary().report().epoch;
  make_change(world, second_arbiter);
  const broker::Roster record = world.arbiters[second_arbiter].record;
  CHECK(record.epoch == epoch);
  CHECK(record.standbys.size() == 1);
  make_change(world, second_arbiter);
  CHECK(world.arbiters[second_arbiter].record == record);
  for (const FakeBroker& node : world.brokers) CHECK(node.notes("set --arbiter etcd://second"));
}

TEST_CASE("a change that cannot work is refused with its cause, and no member keeps anything of it") {
  World world({2});
  FakeBroker& standby = world.standby();
  FakeArbiter& second = world.arbiters[second_arbiter];
  std::string target = second_arbiter;
  const std::string cause = GENERATE("is not an arbiter", "is down", "another group's record",
                                     "has a record of epoch", "objects", "release 0.1");
  if (cause == "is not an arbiter") target = "witnes://a";
  if (cause == "is down") second.down = true;
  if (cause == "another group's record") second.record = {{99, 1}, 1, 99};
  if (cause == "has a record of epoch") second.record = {{world.arbiter.record.epoch.group, 7}, 1, 99};
  if (cause == "objects") standby.cut_from_arbiter_named = second_arbiter;
  if (cause == "release 0.1") {
    standby.config.revision = wire::Revision::release_0_1;
    restart_with_flags(world, standby, first_arbiter);
    world.run_for(2s);
  }
  const broker::Roster before = second.record;
  const std::string refusal = refusal_of_change(world, target);
  CHECK_THAT(refusal, Catch::Contains(cause));
  if (cause == "objects" || cause == "release 0.1")
    CHECK_THAT(refusal, Catch::Contains(standby.config.peers[standby.index]));
  if (cause != "objects") CHECK(second.record == before);
  CHECK_FALSE(has_stored_a_change(world));
  world.crash(world.primary());
  CHECK(&world.primary() == &standby);
}

TEST_CASE("a change waits for a standby that the old arbiter names") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  const std::string target = GENERATE(as<std::string>{}, second_arbiter, "");
  standby.cut_from_peers = true;
  primary.cut_from_arbiter_named = first_arbiter;
  world.run_for(GENERATE(0s, 2s));
  FakeClient& client = world.add_client();
  CHECK(client.error_of(order_change(client, primary, target)));
  CHECK_FALSE(has_stored_a_change(world));
  world.run_until([&] { return standby.report().primary; }, 1s);
}

TEST_CASE("with no arbiter, a change waits even for a standby that was dropped") {
  World world({2, true, false});
  FakeBroker& primary = world.primary();
  world.standby().cut_from_peers = true;
  world.run_for(4s);
  FakeClient& client = world.add_client();
  CHECK(client.error_of(order_change(client, primary, second_arbiter)));
  CHECK_FALSE(has_stored_a_change(world));
}

TEST_CASE("a standby that has pledged does not take over until it hears the outcome") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  FakeClient& client = world.add_client();
  order_change(client, primary, second_arbiter);
  await_decision(world, primary);
  standby.cut_from_peers = true;
  if (GENERATE(false, true)) restart_with_flags(world, standby, first_arbiter);
  world.run_for(5s);
  CHECK(primary.report().primary);
  CHECK_FALSE(standby.report().primary);
  CHECK(standby.notes("in the middle of a change"));
  standby.cut_from_peers = false;
  world.await_all_in_sync();
}

TEST_CASE("a takeover that lands after a pledge makes no primary") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  primary.cut_from_arbiter_named = first_arbiter;
  world.arbiter.swap_delay = 2s;
  standby.cut_from_peers = true;
  world.run_for(1200ms);
  standby.cut_from_peers = false;
  world.run_for(200ms);
  order_change(world.add_client(), primary, second_arbiter);
  await_decision(world, primary);
  standby.cut_from_peers = true;
  world.arbiter.swap_delay = {};
  world.run_for(5s);
  REQUIRE(world.arbiter.record.primary == standby.disk.broker);
  CHECK(primary.report().primary);
  CHECK_FALSE(standby.report().primary);
}

TEST_CASE("a pledge counts only once it is on disk, and so does the change") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  const bool is_pledge_stuck = GENERATE(true, false);
  standby.disk_stalled = is_pledge_stuck;
  order_change(world.add_client(), primary, second_arbiter);
  if (!is_pledge_stuck) await_pledge(world, standby);
  primary.disk_stalled = !is_pledge_stuck;
  world.run_for(500ms);
  for (const FakeBroker& node : world.brokers) CHECK(node.disk.membership.arrangement.changes == 0);
  CHECK(standby.disk.membership.pledge.binding == !is_pledge_stuck);
}

TEST_CASE("a standby that has pledged follows no later epoch before it has stored the change") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  order_change(world.add_client(), primary, second_arbiter);
  await_pledge(world, standby);
  standby.on_peer_frame = [](const auto& frame) {
    return !std::holds_alternative<broker::peer::Hello>(frame.message);
  };
  world.run_for(100ms);
  restart_with_flags(world, primary, first_arbiter);
  world.run_for(3s);
  REQUIRE(primary.report().epoch.number == 2);
  CHECK(standby.disk.membership.pledge.binding);
  CHECK_FALSE(world.arbiters[second_arbiter].record.has_standby(standby.disk.broker));
}

TEST_CASE("a primary that is lost in the middle of a change takes a forced promotion") {
  World world({.brokers = 2, .cap = 5s});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  FakeClient& client = world.add_client();
  order_change(client, primary, second_arbiter);
  await_decision(world, primary);
  standby.cut_from_peers = true;
  world.run_for(100ms);
  world.crash(primary);
  standby.cut_from_peers = false;
  world.run_for(2s);
  REQUIRE(standby.notes("promote --force"));
  CHECK_FALSE(client.error_of(client.group().query(wire::Promote{0, 1}, standby.index)));

  world.start(primary);
  world.run_for(5s);
  CHECK(standby.report().primary);
  CHECK_FALSE(primary.report().primary);
  CHECK(primary.notes("empty this broker's data folder"));
}

TEST_CASE("clients accept a promoted member that missed a change and the epochs after it") {
  World world({.brokers = 2, .cap = 5s});
  FakeBroker& primary = world.primary();
  FakeBroker& stale = world.standby();
  world.crash(stale);
  world.run_for(1s);
  make_change(world, second_arbiter);
  for (int count = 0; count < 3; ++count) {
    restart_with_flags(world, primary, first_arbiter);
    world.primary();
  }
  FakeClient& client = world.add_client();
  client.release(client.hold("a"));
  world.wipe(primary);
  world.start(stale);
  world.run_for(2s);
  world.inject(world.add_client(), wire::Promote{0, 1}, stale.index);
  world.run_for(6s);
  CHECK_FALSE(client.error_of(client.ask("a")));
}

TEST_CASE("the record that a group has left behind makes no primary, under any flag") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  make_change(world, second_arbiter);
  world.arbiters["witness://alias"].record = world.arbiter.record;
  standby.cut_from_peers = true;
  world.run_for(2s);
  FakeBroker& leader = world.primary();
  FakeBroker& loser = &leader == &primary ? standby : primary;
  world.arbiters["witness://alias"].record.epoch = leader.report().epoch;
  restart_with_flags(world, loser,
                     GENERATE(as<std::string>{}, first_arbiter, "witness://alias", "witness://mistyped"));
  world.run_for(5s);
  CHECK(leader.report().primary);
  CHECK_FALSE(loser.report().primary);
}

TEST_CASE("a member that missed a change, or is new, learns of it despite its old flags") {
  World world({2});
  FakeBroker& standby = world.standby();
  GENERATE(true, false) ? world.wipe(standby) : world.crash(standby);
  world.run_for(1s);
  make_change(world, second_arbiter);
  world.start(standby);
  world.await_all_in_sync();
  world.crash(world.primary());
  CHECK(&world.primary() == &standby);
  CHECK(world.arbiters[second_arbiter].record.primary == standby.disk.broker);
}

TEST_CASE("a member of release 0.1 is never in sync after a change") {
  World world({2});
  FakeBroker& standby = world.standby();
  make_change(world, second_arbiter);
  world.wipe(standby);
  standby.config.revision = wire::Revision::release_0_1;
  restart_with_flags(world, standby, second_arbiter);
  world.run_for(3s);
  CHECK(world.arbiters[second_arbiter].record.standbys.empty());
  CHECK(world.primary().notes("runs release 0.1"));
}

TEST_CASE("an arbiter that has lost its record gets one again, and a group can go back to one that it left") {
  World world({2});
  Locks locks(world);
  if (GENERATE(true, false)) {
    world.arbiter.record = {};
  } else {
    make_change(world, second_arbiter);
  }
  make_change(world, first_arbiter);
  world.crash(world.primary());
  locks.check_kept_and_granting();
}

TEST_CASE("with no primary, a change needs every member to show its own data") {
  World world({2});
  FakeBroker& old = world.primary();
  FakeBroker& heir = world.standby();
  old.cut_from_arbiter_named = first_arbiter;
  old.cut_from_peers = true;
  world.run_until([&] { return heir.report().primary; });
  world.arbiter.down = true;
  const bool is_wiped = GENERATE(true, false);
  is_wiped ? world.wipe(heir) : world.crash(heir);
  world.start(heir);
  old.cut_from_peers = false;
  // An empty folder fills itself from the deposed primary.
  world.run_for(2s);
  for (FakeBroker& node : world.brokers) world.crash(node);
  for (FakeBroker& node : world.brokers) world.start(node);
  world.run_for(2s);
  FakeClient& client = world.add_client();
  CHECK(client.error_of(order_change(client, old, second_arbiter)));
  CHECK(refusal_of_change(world, second_arbiter).empty() == !is_wiped);
  CHECK_FALSE(old.report().primary);
}

TEST_CASE("a member whose flags were taken out too soon cannot go alone beside the primary") {
  World world({2});
  FakeBroker& former = world.primary();
  world.crash(former);
  world.primary();
  world.set_flags(former, "");
  world.start(former);
  FakeClient& client = world.add_client();
  const auto& error = client.await(order_change(client, former, "")).error;
  REQUIRE(error);
  CHECK_THAT(error->what(), Catch::Contains("put --peer and --arbiter back"));
  world.run_for(5s);
  CHECK_FALSE(former.report().primary);
}

TEST_CASE("moving to a copy of the arbiter voids the original's record too") {
  World world({2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  world.arbiters[second_arbiter].record = world.arbiters["witness://alias"].record = world.arbiter.record;
  make_change(world, second_arbiter);
  world.crash(standby);
  world.run_for(2s);
  world.crash(primary);
  world.set_flags(standby, "witness://alias");
  world.start(standby);
  world.run_for(10s);
  CHECK_FALSE(standby.report().primary);
}

TEST_CASE("a survivor that is forced to be lone stays so, and can become a pair again") {
  World world({.brokers = 2, .cap = 5s});
  make_change(world, second_arbiter);
  FakeBroker& survivor = world.primary();
  FakeBroker& lost = world.standby();
  world.wipe(lost);
  restart_with_flags(world, survivor, "");
  world.run_for(2s);
  world.inject(world.add_client(), wire::Promote{0, 1}, survivor.index);
  world.run_until([&] { return survivor.report().primary; });
  restart_with_flags(world, survivor, "");
  world.run_until([&] { return survivor.report().primary; }, 2s);

  world.set_flags(lost, "witness://third");
  world.start(lost);
  restart_with_flags(world, survivor, "witness://third");
  world.await_all_in_sync();
  CHECK(world.arbiters["witness://third"].record.has_standby(lost.disk.broker));
}

TEST_CASE("a pair gives up its arbiter only while both members are up") {
  World world({2});
  world.crash(world.standby());
  world.run_for(2s);
  CHECK_THAT(refusal_of_change(world, "none"), Catch::Contains("is down"));
}

TEST_CASE("a removed standby never leads, and can join again") {
  World world({2});
  Locks locks(world);
  FakeBroker& lone = world.primary();
  FakeBroker& removed = world.standby();
  const bool was_down = GENERATE(true, false);
  if (was_down) world.crash(removed);
  world.run_for(1s);
  make_change(world, "");
  world.crash(lone);
  restart_with_flags(world, removed, first_arbiter);
  world.run_for(3s);
  CHECK(primaries_in(world) == 0);

  const bool has_new_flags = GENERATE(true, false);
  restart_with_flags(world, lone, has_new_flags ? "" : first_arbiter);
  locks.check_kept_and_granting();
  CHECK(removed.notes("it was removed") == !(was_down && has_new_flags));
  has_new_flags ? restart_with_flags(world, lone, first_arbiter) : make_change(world, first_arbiter);
  world.await_all_in_sync();
  world.crash(lone);
  locks.check_kept_and_granting();
}

TEST_CASE("a copy of a broker that has gone alone does not lead beside it") {
  World world({2});
  FakeBroker& lone = world.primary();
  FakeBroker& copy = world.standby();
  make_change(world, "");
  world.copy_folder(lone, copy, broker::Origin::moved);
  copy.cut_from_peers = true;
  world.start(copy);
  world.run_for(3s);
  CHECK_FALSE(copy.report().primary);
}

TEST_CASE("a lone broker forms no group with a peer that is down or has data, nor over a record in use") {
  World world({2});
  FakeBroker& peer = world.brokers[1];
  start_again_lone(world);
  world.run_for(100ms);
  const std::string cause = GENERATE("is down", "has data of its own", "another group's record");
  if (cause == "is down") world.crash(peer);
  if (cause == "has data of its own") {
    world.copy_folder(world.broker, peer, broker::Origin::moved);
    peer.disk.ledger.group.primary = peer.disk.broker;
    world.start(peer);
  }
  if (cause == "another group's record") world.arbiter.record = {world.broker.report().epoch, 1, 99};
  if (cause == "another group's record") ++world.arbiter.record.epoch.group;
  const broker::Roster before = world.arbiter.record;
  restart_with_flags(world, world.broker, first_arbiter);
  world.run_for(3s);
  CHECK(primaries_in(world) == 0);
  CHECK(world.broker.notes(cause));
  CHECK(world.arbiter.record == before);

  restart_with_flags(world, world.broker, "");
  CHECK(&world.primary() == &world.broker);
}

}  // namespace baton::test
