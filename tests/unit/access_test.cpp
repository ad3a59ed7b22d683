// What a key may do, and what happens to its holds when that changes.
#include "common/base/limits.h"
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

FakeClient& keyed(World& world, broker::Access access) {
  FakeClient& client = world.add_client();
  client.access = std::move(access);
  return client;
}

// Runs until `rival` holds what `holder` held, and fails if both ever do.
void pass_on_safely(World& world, FakeClient& holder, Id held, FakeClient& rival, Id wanted) {
  world.run_until([&] { return rival.granted(wanted); });
  CHECK_FALSE(holder.holds(held));
}

}  // namespace

TEST_CASE("another key can do nothing with a session's id and secret") {
  World world;
  FakeClient& owner = keyed(world, {"owner", broker::Role::user});
  FakeClient& thief = keyed(world, {"thief", broker::Role::admin});
  wire::Requests seen;
  owner.on_send = [&seen](const wire::ClientFrame& frame) {
    if (const auto* requests = std::get_if<wire::Requests>(&frame)) seen = *requests;
    return true;
  };
  const Id held = owner.hold("a");
  thief.hold("b");
  int answers_meant_for_owner = 0;
  thief.on_receive = [&](const wire::BrokerFrame& frame) {
    const auto* events = std::get_if<wire::Events>(&frame);
    const auto* opened = std::get_if<wire::Opened>(&frame);
    if ((events && events->session == seen.session) || (opened && opened->session == seen.session))
      ++answers_meant_for_owner;
    return true;
  };
  wire::Requests forged = seen;
  forged.first += forged.items.size();
  forged.stamp += 1h;
  forged.items = {wire::Release{held}};
  world.inject(thief, forged);
  world.inject(thief, wire::Open{900, seen.secret, 1h, 5s});
  world.inject(thief, wire::Leave{901, seen.session, seen.secret});
  world.run_for(1min);
  CHECK(answers_meant_for_owner == 0);
  CHECK(owner.holds(held));
  CHECK(thief.error_of(thief.ask({.terms = {"a"}, .timeout = 0s})) == ErrorCode::busy);
}

TEST_CASE("a revoked key's lock passes on only once its holder has stopped") {
  World world({.brokers = 2});
  FakeClient& holder = keyed(world, {"old", broker::Role::user});
  FakeClient& rival = keyed(world, {"new", broker::Role::user});
  const Id held = holder.hold("a");
  const Id wanted = rival.ask("a");
  holder.cut_off = GENERATE(false, true);
  holder.access.role = broker::Role::none;
  world.primary().replica->withdraw_key("old");
  pass_on_safely(world, holder, held, rival, wanted);
  holder.cut_off = false;
  CHECK(holder.error_of(holder.ask("b")) == ErrorCode::not_permitted);
}

TEST_CASE("a hold that a new epoch's config forbids is not given away under its holder") {
  World world;
  FakeClient& holder = keyed(world, {"narrowed", broker::Role::user});
  FakeClient& rival = keyed(world, {"other", broker::Role::user});
  const Id held = holder.hold("a");
  const Id wanted = rival.ask("a");
  world.run_for(100ms);
  holder.access.prefixes = {"b"};
  holder.on_receive = [](const auto& frame) { return !std::holds_alternative<wire::Refused>(frame); };
  world.restart_broker();
  pass_on_safely(world, holder, held, rival, wanted);
}

TEST_CASE("a handle does not reach a name that its key has lost") {
  World world;
  FakeClient& holder = keyed(world, {"narrowed", broker::Role::user});
  const Secret lost = holder.await(holder.ask({.terms = {"a", 10s}, .detached = true})).handle;
  const Secret kept = holder.await(holder.ask({.terms = {"b", 10s}, .detached = true})).handle;
  holder.access.prefixes = {"b"};
  world.primary().replica->withdraw_key("narrowed");
  world.run_for(5s);
  CHECK(holder.error_of(holder.group().request(wire::RenewDetached{lost})) == ErrorCode::not_permitted);
  CHECK_FALSE(holder.error_of(holder.group().request(wire::RenewDetached{kept})));

  // A listed wait with the handle of a hold starts that hold's TTL again.
  FakeClient& twin = keyed(world, holder.access);
  twin.on_send = [&](const wire::ClientFrame& frame) {
    if (!carries<wire::Attach>(frame)) return true;
    wire::Requests forged = std::get<wire::Requests>(frame);
    forged.items = {wire::ListWait{50, {"b/2", 10s, {}, lost}}, wire::Attach{}};
    world.inject(twin, forged);
    twin.frozen = true;
    return false;
  };
  twin.core().connect();
  world.run_for(6s);
  REQUIRE(twin.frozen);
  FakeClient& rival = keyed(world, {"other", broker::Role::user});
  CHECK_FALSE(rival.error_of(rival.ask({.terms = {"a"}, .timeout = 0s})));
}

TEST_CASE("a reader that repeats its Open cannot keep a recovery going") {
  World world;
  FakeClient& reader = keyed(world, {"reader", broker::Role::reader});
  FakeClient& user = keyed(world, {"user", broker::Role::user});
  wire::Open open;
  reader.on_send = [&open](const wire::ClientFrame& frame) {
    if (const auto* sent = std::get_if<wire::Open>(&frame)) open = *sent;
    return true;
  };
  reader.await(reader.core().connect());
  reader.frozen = true;
  world.restart_broker();
  const Id wanted = user.ask({.terms = {"a"}});
  for (int second = 0; second < 6; ++second) {
    world.run_for(1s);
    open.stamp += 1s;
    world.inject(reader, open);
  }
  CHECK(user.granted(wanted));
}

TEST_CASE("a session that opens across a restart is given no more lease than the broker keeps") {
  World world;
  FakeClient& late = world.add_client();
  late.on_receive = [](const auto& frame) { return !std::holds_alternative<wire::Opened>(frame); };
  late.core().connect();
  world.run_for(100ms);
  late.frozen = true;
  world.restart_broker();
  world.run_for(3s);
  Duration unspent{};
  wire::Stamp sent{};
  late.on_send = [&sent](const wire::ClientFrame& frame) {
    if (const auto* open = std::get_if<wire::Open>(&frame)) sent = open->stamp;
    return true;
  };
  late.on_receive = [&](const wire::BrokerFrame& frame) {
    if (const auto* opened = std::get_if<wire::Opened>(&frame)) unspent = opened->lease + 5s - sent;
    return true;
  };
  late.frozen = false;
  const Id held = late.hold("a");
  CHECK(unspent > 1s);
  CHECK(unspent < 2100ms);
  world.run_for(1min);
  CHECK(late.holds(held));
}

TEST_CASE("a majority outlives a client that raises one broker's tokens as far as it can") {
  World world({.brokers = 3, .majority = true});
  world.run_for(2min);
  FakeClient& honest = world.add_client();
  FakeClient& vandal = world.add_client();
  wire::Requests seen;
  vandal.on_send = [&seen](const wire::ClientFrame& frame) {
    const auto* requests = std::get_if<wire::Requests>(&frame);
    if (requests && !requests->items.empty() && seen.session == 0) seen = *requests;
    return true;
  };
  vandal.await(vandal.core().connect());
  world.run_for(100ms);
  vandal.frozen = true;
  const wire::Token utmost = limits::free_raise_bound + world.broker.config.wall_clock() / 4;
  seen.first += seen.items.size();
  seen.items = {wire::Acquire{50, {"x"}}, wire::Raise{50, 51, utmost}};
  for (wire::Token step = 1; step < 100; ++step)
    seen.items.emplace_back(wire::Raise{50, 51 + step, utmost + (step << 20)});
  for (client::Link link = 0; link < 3; ++link) world.inject(vandal, seen, link);
  world.run_for(1s);
  CHECK(honest.token(honest.hold("a")) > utmost);
}

}  // namespace baton::test
