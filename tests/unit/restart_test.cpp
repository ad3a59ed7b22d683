// A new epoch from the store and the clients' lists.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

Id try_for(FakeClient& client, const std::string& name) {
  return client.ask({.terms = {name}, .timeout = 0s});
}

}  // namespace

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
    CHECK(client->await(wait).token > last);
    last = client->token(wait);
    client->release(wait);
  }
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
    if (!client.outcomes.empty()) last = client.outcomes.rbegin()->second.token;
  } while (client.granted(batch.back()));
  CHECK(last == ceiling);

  world.restart_broker();
  world.broker.disk_stalled = false;
  CHECK(client.await(batch.back()).token > last);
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

TEST_CASE("a long list does not cost the lease") {
  World world;
  FakeClient& holder = world.add_client();
  for (std::size_t index = 0; index < 2 * limits::items_in_flight; ++index) holder.ask(std::to_string(index));
  const Id held = holder.hold("a");
  world.restart_broker(holder.core().remaining(held) - 300ms);
  world.run_for(5s);
  CHECK(holder.holds(held));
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

}  // namespace baton::test
