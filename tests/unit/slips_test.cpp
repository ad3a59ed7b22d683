// An operator's slips with caps, folders and promotions.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

void restart_with_cap(World& world, FakeBroker& node, Duration cap) {
  world.crash(node);
  node.config.limits.session_timeout = cap;
  world.start(node);
}

void order_promotion(World& world, const FakeBroker& node) {
  world.run_for(2s);
  world.inject(world.add_client(), wire::Promote{0, node.report().epoch.number}, node.index);
}

// A holder that hears nothing more keeps its lock until its lease ends, and the next one must wait for that.
void check_lease_is_outwaited(World& world, FakeClient& holder, Id held) {
  FakeClient& rival = world.add_client(1s);
  const Id waiting = rival.ask("a");
  REQUIRE(holder.holds(held));
  world.run_until([&] { return rival.granted(waiting); });
  CHECK_FALSE(holder.holds(held));
}

void check_nobody_leads(World& world) {
  world.run_for(10s);
  for (const FakeBroker& node : world.brokers) CHECK_FALSE(node.report().primary);
}

void force_alone(World& world, FakeBroker& node) {
  for (FakeBroker& member : world.brokers) world.crash(member);
  world.start(node);
  order_promotion(world, node);
  world.run_until([&] { return node.report().primary; });
  world.run_for(1s);
}

}  // namespace

TEST_CASE("a promotion outwaits a lease that was opened under a higher cap") {
  World world({.brokers = 2, .cap = 30s});
  FakeBroker& primary = world.primary();
  FakeBroker& heir = world.standby();
  const bool is_wiped = GENERATE(true, false);
  is_wiped ? world.wipe(heir) : world.crash(heir);
  FakeClient& holder = world.add_client(30s);
  const Id held = holder.hold("a");
  holder.cut_off = true;
  world.crash(primary);

  // With its folder it knows the last cap, and has no need of the assumption.
  if (!is_wiped) heir.config.limits.earlier_session_timeout = 1s;
  restart_with_cap(world, heir, 1s);
  order_promotion(world, heir);
  check_lease_is_outwaited(world, holder, held);
}

TEST_CASE("a promotion outwaits a session that has outlived the cap that it was opened under") {
  World world({.brokers = 2, .cap = 30s});
  FakeClient& holder = world.add_client(30s);
  holder.hold("opens the session");
  for (FakeBroker& node : world.brokers) {
    node.config.limits.earlier_session_timeout = 1s;
    restart_with_cap(world, node, 1s);
  }
  world.await_all_in_sync();
  world.run_for(1s);
  FakeBroker& primary = world.primary();
  FakeBroker& heir = world.standby();
  world.crash(heir);
  world.crash(primary);
  world.arbiter.record.standbys.clear();
  world.start(heir);
  order_promotion(world, heir);
  world.run_for(5s);
  CHECK(heir.notes("no grants for 2"));
}

TEST_CASE("a promotion does not trust the cap of an epoch that was not the last") {
  World world({.brokers = 2, .cap = 30s});
  for (FakeBroker& node : world.brokers) restart_with_cap(world, node, 1s);
  world.await_all_in_sync();
  world.run_for(1s);
  FakeBroker& primary = world.primary();
  FakeBroker& heir = world.standby();
  world.crash(heir);
  world.run_for(1s);
  restart_with_cap(world, primary, 30s);
  FakeClient& holder = world.add_client(30s);
  const Id held = holder.hold("a");
  holder.cut_off = true;
  world.crash(primary);
  world.start(heir);
  order_promotion(world, heir);
  check_lease_is_outwaited(world, holder, held);
}

TEST_CASE("a promotion still waits if its broker crashes between the swap and its first write") {
  World world({.brokers = 2, .cap = 30s});
  FakeBroker& primary = world.primary();
  FakeBroker& heir = world.standby();
  world.crash(heir);
  FakeClient& holder = world.add_client(30s);
  const Id held = holder.hold("a");
  holder.cut_off = true;
  world.crash(primary);
  world.start(heir);
  order_promotion(world, heir);
  world.run_until([&] { return world.arbiter.record.primary == heir.disk.broker; });
  world.crash(heir);
  REQUIRE(heir.disk.ledger.group.epoch.number == 1);
  world.start(heir);
  check_lease_is_outwaited(world, holder, held);
}

TEST_CASE("a voter that is wiped and given a lower cap stays young for the cap that it may have had") {
  World world({.brokers = 3, .majority = true, .cap = 30s});
  world.run_for(35s);
  FakeClient& holder = world.add_client(30s);
  holder.cut_from = 2;
  const Id held = holder.hold("a");
  holder.cut_off = true;
  world.wipe(world.brokers[1]);
  restart_with_cap(world, world.brokers[1], 1s);
  check_lease_is_outwaited(world, holder, held);
}

TEST_CASE("a copy of a folder does not lead beside its original, nor while the original is down") {
  World world({2, true});
  FakeBroker& original = world.primary();
  FakeBroker& copy = world.standby();
  world.crash(copy);
  world.run_for(1s);
  world.copy_folder(original, copy, GENERATE(broker::Origin::moved, broker::Origin::copied));
  if (GENERATE(true, false)) {
    world.crash(original);
    world.start(copy);
    check_nobody_leads(world);
    CHECK(copy.notes("may not take over"));
    world.start(original);
  } else {
    world.start(copy);
  }
  world.await_all_in_sync();
  CHECK(&world.primary() == &original);
}

TEST_CASE("a copy that was made while its broker ran does not pass for a folder that was moved") {
  World world({2, true});
  FakeBroker& original = world.primary();
  FakeBroker& copy = world.standby();
  world.crash(copy);
  world.run_for(1s);
  world.copy_folder(original, copy, broker::Origin::copied);
  world.add_client().hold({.terms = {"a", 1h}, .detached = true});
  world.wipe(original);
  for (FakeBroker& node : world.brokers) world.start(node);
  check_nobody_leads(world);
  CHECK(copy.notes("made while its broker was running"));
}

TEST_CASE("with no arbiter, a copy of a stale folder does not vouch for its original") {
  World world({2, true, false});
  FakeBroker& stale = world.primary();
  FakeBroker& newer = world.standby();
  world.run_for(2s);
  world.crash(stale);
  world.add_client().hold({.terms = {"a", 1h}, .detached = true});
  world.copy_folder(stale, newer, broker::Origin::moved);
  if (GENERATE(false, true)) world.move_folder(stale);
  world.start(stale);
  world.run_for(3s);
  world.start(newer);
  check_nobody_leads(world);
}

TEST_CASE("a moved folder leads only if the record named it") {
  World world({2, true});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  world.crash(standby);
  world.run_for(1s);
  const bool was_named = GENERATE(true, false);
  world.move_folder(was_named ? primary : standby);
  if (!was_named) world.wipe(primary);
  for (FakeBroker& node : world.brokers) world.start(node);
  world.run_for(10s);
  CHECK(primary.report().primary == was_named);
  CHECK_FALSE(standby.report().primary);
  CHECK(standby.notes("out of date") == !was_named);
}

TEST_CASE("after a forced promotion, a handle revives no detached hold whose time is up") {
  const std::string use = GENERATE("renew", "repeat");
  const bool is_up = GENERATE(false, true);
  CAPTURE(use, is_up);
  World world({.brokers = 2});
  FakeBroker& stale = world.standby();
  FakeClient& client = world.add_client();
  const wire::Terms by_handle{.handle = {{1}}, .revision = wire::Revision::release_0_2};
  client::ClaimSpec detached{.terms = by_handle, .detached = true};
  detached.terms.name = "a";
  detached.terms.ttl = is_up ? 3s : 1h;
  detached.terms.job.edit().repeatable = use == "repeat";
  const wire::Token token = client.token(client.hold(detached));
  world.crash(stale);
  world.run_for(4s);
  force_alone(world, stale);

  const Id call =
      use == "renew" ? client.group().request(wire::RenewDetached{by_handle.handle}) : client.ask(detached);
  const client::Outcome& outcome = client.await(call);
  CHECK((!outcome.error && (use == "renew" || outcome.token == token)) == !is_up);
}

TEST_CASE("with no arbiter, the later of two forced promotions keeps its data") {
  World world({.brokers = 2, .sync = true, .has_arbiter = false, .cap = 5s});
  FakeBroker& later = world.primary();
  FakeBroker& earlier = world.standby();
  world.crash(later);
  world.add_client().hold("first");
  force_alone(world, earlier);
  force_alone(world, later);

  world.start(earlier);
  world.run_until([&] { return earlier.report().in_sync; }, 10s);
  CHECK(later.report().primary);
}

TEST_CASE("after a forced promotion on any date, a standby mirrors more sessions than fit one piece") {
  World world({.brokers = 2, .sync = true, .has_arbiter = false, .cap = 5s});
  FakeBroker& forced = world.primary();
  FakeBroker& other = world.standby();
  forced.wall_clock_error = std::chrono::years(GENERATE(-50, 0, 20, 100));
  force_alone(world, forced);

  constexpr std::uint16_t sessions = 2100;
  FakeClient* connection = nullptr;
  for (std::uint16_t index = 0; index < sessions; ++index) {
    if (index % 32 == 0) connection = &world.add_client();
    world.run_for(200us);
    const Secret secret{{1, static_cast<std::uint8_t>(index / 256), static_cast<std::uint8_t>(index)}};
    world.inject(*connection, wire::Open{.call = 1, .secret = secret, .stamp = 1us, .timeout = 5s},
                 forced.index);
  }
  world.start(other);
  world.run_until([&] { return other.report().in_sync; }, 3s);
  CHECK(forced.report().sessions == sessions);
}

}  // namespace baton::test
