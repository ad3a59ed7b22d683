// The limits and counts of what operators use. tests/scenarios/operators has how it behaves.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

using broker::Incident;

const broker::Counts& counts_of(const FakeBroker& node) { return node.replica->tally().counts(); }

}  // namespace

TEST_CASE("a client that is still listing gets no lease while it may not know of a revocation") {
  World world({.brokers = 2});
  FakeClient& admin = world.add_client();
  FakeClient& holder = world.add_client();
  // Before the Attach, only a long list makes a heartbeat count at all.
  for (std::size_t name = 0; name < limits::items_in_flight / 2; ++name) holder.ask(std::to_string(name));
  const Id hold = holder.hold("job");
  holder.on_receive = [](const wire::BrokerFrame& frame) { return !carries<wire::Lost>(frame); };
  REQUIRE_FALSE(admin.error_of(admin.group().request(wire::Revoke{"job"})));
  const Time lease_end = holder.held_until(hold).value();

  // Its list is so long that the Attach comes after the heartbeat.
  bool has_listed = false;
  holder.on_send = [&](const wire::ClientFrame& frame) {
    if (!carries<wire::Attach>(frame)) return true;
    auto part = std::get<wire::Requests>(frame);
    part.items.pop_back();
    part.heartbeat = has_listed = true;
    for (client::Link link = 0; link < 2; ++link) world.inject(holder, part, link);
    return false;
  };
  world.crash(world.primary());
  world.run_for(2s);
  REQUIRE(has_listed);
  CHECK(holder.held_until(hold) == lease_end);
}

TEST_CASE("waits that carry on through a failover are not counted as abandoned") {
  World world({.brokers = 2, .sync = GENERATE(true, false)});
  FakeClient& holder = world.add_client();
  const Id hold = holder.hold("job");
  FakeClient& waiter = world.add_client();
  const Id first = waiter.ask("job");
  const Id second = waiter.ask("job");
  world.run_for(1s);
  world.crash(world.primary());
  world.run_for(3s);
  CHECK(counts_of(world.primary()).abandoned_waits == 0);
  waiter.core().cancel(second);
  holder.release(hold);
  waiter.await(first);
  world.run_for(1s);
  CHECK(counts_of(world.primary()).abandoned_waits == 1);
}

TEST_CASE("what a deposed primary decides is no incident, and not in its history") {
  World world({.brokers = 2});
  FakeBroker& old = world.primary();
  old.replica->chronicle().switch_on();
  FakeClient& holder = world.add_client();
  const Id hold = holder.hold({{.name = "job", .ttl = 8s}});
  world.add_client().ask("job");
  world.run_for(1s);
  old.frozen = true;
  world.run_for(3s);
  REQUIRE_FALSE(holder.error_of(holder.core().renew(hold, 1h)));
  world.run_for(20s);
  old.cut_from_peers = old.cut_from_arbiter = true;
  old.frozen = false;
  world.run_for(1s);

  REQUIRE(holder.holds(hold));
  CHECK(old.replica->tally().incidents().empty());
  CHECK(counts_of(old).incidents[Incident::session_expired] == 0);
  CHECK(counts_of(old).abandoned_waits == 0);
  CHECK_FALSE(old.replica->chronicle().has_news());
}

TEST_CASE("a primary that may have been deposed confirms no pause") {
  World world({.brokers = 2});
  FakeClient& admin = world.add_client();
  REQUIRE_FALSE(admin.error_of(admin.group().request(wire::Pause{"job"})));
  FakeBroker& old = world.primary();
  admin.cut_from = 1 - old.index;
  old.cut_from_peers = old.cut_from_arbiter = true;
  CHECK(admin.error_of(admin.group().query(wire::ListPauses{})) == ErrorCode::unavailable);
}

TEST_CASE("past its rate the history leaves out brief holds, says so, and keeps the rest") {
  using broker::Chronicle;
  Chronicle chronicle;
  chronicle.switch_on();
  const broker::GroupTime now(1h);
  std::size_t admitted = 0;
  for (std::size_t count = 0; count < Chronicle::brief_per_second + 5; ++count)
    admitted += chronicle.admits(0s, 1ms, wire::Cause::released, now) ? 1 : 0;
  CHECK(admitted == Chronicle::brief_per_second);
  CHECK(chronicle.dropped() == 5);
  for (int late = 0; late < 11; ++late)
    CHECK(chronicle.admits(2s, 1ms, wire::Cause::released, now) == (late < 10));
  CHECK(chronicle.admits(0s, 1ms, wire::Cause::expired, now));
  CHECK(chronicle.admits(0s, 1ms, wire::Cause::released, now + 1s));
  CHECK(chronicle.take().back().at(0).type == wire::HistoryEntry::Kind::gap);
}

TEST_CASE("entries that the disk has not taken are bounded") {
  broker::Chronicle chronicle;
  chronicle.switch_on();
  std::size_t bytes = 0;
  for (; chronicle.admits(0s, 1h, wire::Cause::released, {}); bytes += 100'000) {
    chronicle.add({.lasted = 1h, .name = std::string(100'000, 'x')});
    REQUIRE(bytes < broker::Chronicle::bytes_per_tier);
  }
  CHECK(chronicle.take().back().at(0).type == wire::HistoryEntry::Kind::gap);
  CHECK(chronicle.admits(0s, 1h, wire::Cause::released, {}));
}

TEST_CASE("the number of pauses is bounded") {
  World world;
  FakeClient& admin = world.add_client();
  const auto pause = [&admin](std::size_t number) {
    return admin.group().request(wire::Pause{std::to_string(number)});
  };
  for (std::size_t number = 0; number < limits::pauses; ++number) pause(number);
  CHECK(admin.error_of(pause(limits::pauses)) == ErrorCode::limit_exceeded);
  CHECK_FALSE(admin.error_of(pause(0)));
}

TEST_CASE("a list says when a hold can really pass on") {
  World world;
  FakeClient& holder = world.add_client();
  holder.hold({{.name = "kept", .min_hold = 30s}});
  holder.hold({{.name = "short", .ttl = 2s}});
  holder.hold("plain");
  world.kill(holder);
  FakeClient& observer = world.add_client();
  const auto passes_on = [&observer](const std::string& name) {
    const client::Outcome& outcome = observer.await(observer.group().query(wire::List{0, name, true}));
    return std::chrono::round<std::chrono::seconds>(
        std::get<wire::Listing>(outcome.replies.at(0)).locks.at(0).claims.at(0).trouble->passes_on);
  };
  world.run_for(10ms);
  CHECK(passes_on("kept") == 30s);
  CHECK(passes_on("short") == 2s);
  CHECK(passes_on("plain") == 5s);
}

}  // namespace baton::test
