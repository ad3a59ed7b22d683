// A new epoch from the store and the clients' lists.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

Id try_for(FakeClient& client, const std::string& name) {
  return client.ask({.terms = {name}, .timeout = 0s});
}

}  // namespace

TEST_CASE("nothing is granted or checked until a slow holder is back") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& rival = world.add_client();
  const Id held = holder.hold("a");
  holder.frozen = true;
  world.restart_broker();
  const Id attempt = try_for(rival, "a");
  const Id elsewhere = try_for(rival, "b");
  const Id check = rival.group().query(wire::Check{0, "a", holder.token(held)});
  world.run_for(2s);
  CHECK(rival.outcomes.empty());
  holder.frozen = false;
  CHECK(rival.error_of(attempt) == ErrorCode::busy);
  CHECK(rival.await(elsewhere).number > holder.token(held));
  CHECK(rival.await(check).number == 1);
  world.run_for(1min);
  CHECK(holder.holds(held));
}

TEST_CASE("a check outlasts a recovery that is longer than the connect timeout, but not a broker's silence") {
  const bool silenced = GENERATE(false, true);
  World world;
  FakeClient& gone = world.add_client(20s);
  FakeClient& resource = world.add_client();
  const wire::Token token = gone.token(gone.hold("a"));
  world.kill(gone);
  world.restart_broker();
  const Id check = resource.core().check("a", token);
  world.run_for(10s);
  REQUIRE(resource.outcomes.empty());
  resource.cut_off = silenced;
  world.run_for(silenced ? 6s : 11s);
  REQUIRE(resource.outcomes.size() == 1);
  CHECK(resource.error_of(check) == (silenced ? std::optional(ErrorCode::unavailable) : std::nullopt));
  CHECK(resource.await(check).number == 0);
}

TEST_CASE("a dead session gets one full timeout in the new epoch, and a closed one none") {
  const bool closed = GENERATE(false, true);
  World world;
  FakeClient& gone = world.add_client();
  gone.hold("a");
  if (closed) gone.core().close();
  world.run_for(1s);
  world.kill(gone);
  world.restart_broker();
  const Time restarted = world.now();
  world.add_client(10s).hold("a");
  CHECK(world.now() - restarted >= (closed ? 0s : 5s));
  CHECK(world.now() - restarted < (closed ? 50ms : 5050ms));
}

TEST_CASE("waiters keep their exact order, whoever returns first") {
  const bool rebooted = GENERATE(false, true);
  World world;
  FakeClient& holder = world.add_client();
  const Id held = holder.hold("a");
  std::vector<std::pair<FakeClient*, Id>> waits;
  for (int index = 0; index < 8; ++index) {
    FakeClient& client = world.add_client();
    client.await(client.core().connect());
    waits.emplace_back(&client, 0);
  }
  world.run_for(1min);
  for (auto& [client, wait] : waits) {
    wait = client->ask("a");
    world.run_for(rebooted ? 20ms : 10us);
  }
  world.run_for(100ms);
  Duration latency = 9ms;
  for (auto& [client, wait] : waits) client->latency = latency -= 1ms;
  if (rebooted) world.reboot(world.broker, Time(20s));
  world.restart_broker();
  world.run_for(4ms);
  waits.emplace_back(&holder, holder.ask("a"));
  holder.release(held);

  wire::Token last = holder.token(held);
  for (auto& [client, wait] : waits) {
    CHECK(client->await(wait).number > last);
    last = client->token(wait);
    client->release(wait);
  }
}

// Group time loses the 300 ms, so the first wait's rank would put it after the second, which has only an age.
TEST_CASE("after a short power cut, a ranked wait stays ahead of one that began during the cut") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& first = world.add_client();
  FakeClient& second = world.add_client();
  const Id held = holder.hold("a");
  second.hold("b");
  const Id first_wait = first.ask("a");
  world.run_for(50ms);
  world.crash(world.broker);
  const Id second_wait = second.ask("a");
  world.run_for(300ms);
  world.reboot(world.broker, Time(20s));
  world.start(world.broker);
  world.run_for(100ms);

  holder.release(held);
  world.run_for(100ms);
  CHECK(first.holds(first_wait));
  CHECK_FALSE(second.holds(second_wait));
}

TEST_CASE("tokens rise across restarts, through several ceilings") {
  World world;
  FakeClient& client = world.add_client();
  const wire::Token ceiling = (client.release(client.hold("a")), world.broker.disk.ledger.group.ceiling);
  world.broker.disk_stalled = true;
  wire::Token last = 0;
  std::vector<Id> batch;
  do {
    for (const Id held : std::exchange(batch, {})) client.release(held);
    client.outcomes.clear();
    for (int index = 0; index < 1024; ++index) batch.push_back(client.ask(std::to_string(index)));
    world.run_for(1ms);
    if (!client.outcomes.empty()) last = client.outcomes.rbegin()->second.number;
  } while (client.granted(batch.back()));
  CHECK(last == ceiling);

  world.restart_broker();
  world.broker.disk_stalled = false;
  CHECK(client.await(batch.back()).number > last);
}

TEST_CASE("plain locks do not wait for the disk, and stored facts do") {
  World world;
  FakeClient& client = world.add_client();
  client.await(client.core().connect());
  world.broker.disk_stalled = true;
  FakeClient& newcomer = world.add_client();
  const Id opening = newcomer.core().connect();
  const Id detached = client.ask({.terms = {"d", 1min}, .detached = true});
  const Id minimum = client.ask({{"m", 0s, 1min}});
  client.await(client.core().release(client.hold("a")));
  world.run_for(1s);
  CHECK_FALSE((client.granted(detached) || client.granted(minimum) || newcomer.granted(opening)));
  world.broker.disk_stalled = false;
  world.run_for(10ms);
  CHECK((client.granted(detached) && client.granted(minimum) && newcomer.granted(opening)));
}

TEST_CASE("TTLs run on through a restart") {
  const bool detached = GENERATE(false, true);
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& next = world.add_client();
  const Id held = holder.hold({.terms = {"a", 10s}, .detached = detached});
  const Id waiting = next.ask("a");
  world.run_for(4s);
  world.restart_broker(1s);
  world.run_for(4700ms);
  CHECK((detached || holder.holds(held)));
  CHECK_FALSE(next.granted(waiting));
  world.run_for(400ms);
  CHECK(next.granted(waiting));
}

TEST_CASE("a stored grant whose news was lost in the crash is granted again") {
  const bool detached = GENERATE(false, true);
  World world;
  FakeClient& client = world.add_client();
  int lost = 0;
  client.on_receive = lose_first<wire::Granted>(lost);
  const Id call = client.ask({.terms = {"a", 1h, 1h}, .detached = detached, .timeout = 0s});
  world.run_until([&] { return lost == 1; });
  world.restart_broker();
  CHECK_FALSE(client.error_of(call));
  CHECK(world.broker.disk.ledger.claims.size() == 1);
}

TEST_CASE("a detached grant that was evicted before its news came is given back, and not renewed") {
  const bool gives_back = GENERATE(true, false);
  World world;
  FakeClient& client = world.add_client();
  FakeClient& next = world.add_client();
  client.on_receive = [](const wire::BrokerFrame& frame) { return !carries<wire::Granted>(frame); };
  client.on_send = [&](const wire::ClientFrame& frame) {
    return gives_back || !carries<wire::ReleaseDetached>(frame);
  };
  const Id call = client.ask({.terms = {"a", 4s}, .detached = true});
  world.run_for(2s);
  REQUIRE(next.await(next.group().request(wire::Evict{"a"})).number == 1);
  world.crash(world.broker);
  world.run_for(100ms);
  client.on_receive = [](const wire::BrokerFrame&) { return true; };
  world.start(world.broker);
  CHECK(client.error_of(call) == ErrorCode::lost);

  const Id waiting = next.ask("a");
  world.run_for(1s);
  CHECK(next.granted(waiting) == gives_back);
  world.run_for(1500ms);
  CHECK(next.granted(waiting));
}

TEST_CASE("a detached hold passes on only when its end is stored") {
  const bool released = GENERATE(false, true);
  World world;
  FakeClient& client = world.add_client();
  const Secret handle = client.outcomes.at(client.hold({.terms = {"a", 1s}, .detached = true})).handle;
  world.broker.disk_stalled = true;
  const Id waiting = client.ask("a");
  if (released) client.group().request(wire::ReleaseDetached{handle});
  world.run_for(2s);
  CHECK_FALSE(client.granted(waiting));
  world.broker.disk_stalled = false;
  CHECK_FALSE(client.error_of(waiting));
  CHECK(world.broker.disk.ledger.claims.empty());
}

TEST_CASE("a release that the crash swallowed still takes effect") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& next = world.add_client();
  const Id held = holder.hold("a");
  const Id waiting = next.ask("a");
  world.run_for(50ms);
  const Id release = holder.core().release(held);
  world.restart_broker();
  CHECK_FALSE(holder.error_of(release));
  world.run_for(10ms);
  CHECK(next.granted(waiting));
}

TEST_CASE("a long list does not cost the lease") {
  World world;
  FakeClient& holder = world.add_client();
  for (std::size_t index = 0; index < 2 * limits::items_in_flight; ++index) holder.ask(std::to_string(index));
  const Id held = holder.hold("a");
  world.restart_broker(holder.core().remaining(held) - 300ms);
  world.run_for(5s);
  CHECK(holder.holds(held));
}

TEST_CASE("a detached grant made during a long outage is not orphaned") {
  const bool cancelled = GENERATE(false, true);
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& client = world.add_client();
  const Id held = holder.hold("a");
  const Id call = client.ask({.terms = {"a", 1h}, .detached = true});
  world.run_for(50ms);
  client.cut_off = true;
  holder.release(held);
  if (cancelled) client.core().cancel(call);
  world.run_for(1min);
  client.cut_off = false;
  CHECK_FALSE((cancelled ? holder.error_of(holder.ask("a")) : client.error_of(call)));
}

TEST_CASE("a late list from a client's old session does not take its detached wait") {
  World world;
  FakeClient& holder = world.add_client(30s);
  FakeClient& client = world.add_client();
  const Id held = holder.hold("a");
  client.hold("b");  // Until it lets go of this, it does not close the old session.
  const Id call = client.ask({.terms = {"a", 1s}, .detached = true});
  world.run_for(50ms);
  std::optional<wire::Requests> old_list;
  bool has_new_session = false;
  client.on_send = [&](const wire::ClientFrame& frame) {
    if (!carries<wire::Attach>(frame)) return true;
    const auto& list = std::get<wire::Requests>(frame);
    if (!old_list) old_list = list;
    has_new_session = list.session != old_list->session;
    return has_new_session;
  };
  world.restart_broker(3s);
  world.run_until([&] { return has_new_session; });
  world.run_for(50ms);
  world.inject(client, *old_list);
  holder.release(held);
  CHECK_FALSE(client.error_of(call));
}

TEST_CASE("a session is served only after its list, and lists only once") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& rival = world.add_client();
  wire::Requests forged;
  const auto send = [&](std::uint64_t first, std::vector<wire::Request> items) {
    forged.first = first;
    forged.items = std::move(items);
    world.inject(holder, forged);
  };
  holder.on_send = [&](const wire::ClientFrame& frame) {
    if (!carries<wire::Attach>(frame)) return true;
    forged = std::get<wire::Requests>(frame);
    holder.frozen = true;
    return false;
  };
  holder.core().connect();
  world.run_until([&] { return holder.frozen; });

  send(1, {wire::Acquire{1, {"early"}}});
  send(1, {wire::Attach{}, wire::Acquire{2, {"a"}}});
  send(3, {wire::ListHold{2, {.name = "a", .shared = true}}});
  CHECK(rival.error_of(rival.ask({.terms = {.name = "a", .shared = true}, .timeout = 0s})) ==
        ErrorCode::busy);
  CHECK_FALSE(rival.error_of(try_for(rival, "early")));
}

TEST_CASE("an eviction survives a restart") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& other = world.add_client();
  const Id held = holder.hold("a");
  holder.cut_off = true;
  other.await(other.group().request(wire::Evict{"a"}));
  world.restart_broker();
  holder.cut_off = false;
  world.run_for(2s);
  CHECK_FALSE(holder.holds(held));
}

TEST_CASE("a new, empty broker means loss at once") {
  World world;
  FakeClient& holder = world.add_client();
  const Id held = holder.hold("a");
  world.wipe(world.broker);
  world.restart_broker();
  world.run_for(50ms);
  CHECK_FALSE(holder.holds(held));
  CHECK_FALSE(holder.error_of(holder.ask("b")));
}

TEST_CASE("an accepted wait outlasts a long outage, and a new call does not") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& waiter = world.add_client();
  holder.hold("a");
  const Id waiting = waiter.ask("a");
  world.run_for(50ms);
  world.crash(world.broker);
  CHECK(waiter.error_of(waiter.ask("b")) == ErrorCode::unavailable);
  world.run_for(1min);
  world.start(world.broker);
  CHECK_FALSE(waiter.error_of(waiting));
  CHECK(holder.losses.size() == 1);
}

}  // namespace baton::test
