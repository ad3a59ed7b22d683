// What clients see of a group when its primary changes.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

template <class Message>
bool is(const broker::peer::Frame& frame) {
  return std::holds_alternative<Message>(frame.message);
}

}  // namespace

TEST_CASE("holders keep their locks and waiters their order through ten changes of primary") {
  const bool sync = GENERATE(true, false);
  World world({2, sync});
  FakeClient& holder = world.add_client();
  const Id held = holder.hold("a");
  std::vector<std::pair<FakeClient*, Id>> waits;
  wire::Token last = holder.token(held);
  for (int round = 0; round < 10; ++round) {
    FakeClient& client = world.add_client();
    client.latency = 10ms - 1ms * round;
    waits.emplace_back(&client, client.ask("a"));
    world.run_for(100ms);

    FakeBroker& old = world.primary();
    const Time fault = world.now();
    const std::uint64_t epoch = old.report().epoch.number;
    if (round % 3 == 0) world.crash(old);
    old.frozen = round % 3 == 1;
    if (round % 3 == 2) holder.await(holder.group().query(wire::Switchover{0, epoch}));
    const Id probe = holder.hold("probe");
    CHECK(world.now() - fault < std::array{300ms, 1100ms, 50ms}[round % 3]);
    CHECK(holder.token(probe) > std::exchange(last, holder.token(probe)));
    holder.release(probe);

    old.frozen = false;
    if (!old.replica) world.start(old);
    world.run_for(10ms);
    world.await_all_in_sync();
    CHECK(old.report().epoch.number == epoch + 1);
    CHECK(old.report().in_sync);
  }
  CHECK(holder.holds(held));
  holder.release(held);
  for (auto& [client, wait] : waits) {
    CHECK(client->await(wait).token > last);
    last = client->token(wait);
    client->release(wait);
  }
}

TEST_CASE("the acknowledgement of a snapshot does not vouch for later heartbeats") {
  World world({2});
  FakeBroker& old = world.primary();
  FakeBroker& standby = world.standby();
  FakeClient& holder = world.add_client(20s);
  FakeClient& rival = world.add_client(20s);
  const Id held = holder.hold("a");
  const Id spare = holder.hold("b");
  const Id waiting = rival.ask("a");
  broker::peer::Ack last;
  old.on_peer_frame = [&last](const broker::peer::Frame& frame) {
    if (is<broker::peer::Ack>(frame)) last = std::get<broker::peer::Ack>(frame.message);
    return true;
  };
  world.run_for(100ms);
  bool has_beaten = false;
  standby.on_peer_frame = [&has_beaten](const broker::peer::Frame& frame) {
    has_beaten = has_beaten || is<broker::peer::Beat>(frame);
    return true;
  };
  world.run_until([&] { return has_beaten; });

  // Nothing waits for this change, so before the next beat the standby can meet it only in the snapshot.
  holder.release(spare);
  world.run_for(20ms);
  const std::uint64_t join = last.join;
  broker::peer::Frame order{old.disk.broker, broker::peer::StartOver{last.epoch, join}};
  standby.replica->receive(std::nullopt, order);
  world.run_until([&] { return last.join != join && last.whole; });
  old.frozen = old.cut_from_peers = old.cut_from_arbiter = true;
  holder.cut_from = standby.index;
  world.run_for(5s);  // A heartbeat now lies behind that acknowledgement.
  REQUIRE(standby.report().primary);

  old.frozen = false;
  rival.await(waiting);
  CHECK(rival.holds(waiting));
  CHECK_FALSE(holder.holds(held));
}

TEST_CASE("the winner of a takeover hears the old primary again, and acknowledges nothing") {
  World world({2, false});
  FakeBroker& old = world.primary();
  FakeBroker& winner = world.standby();
  FakeClient& left_behind = world.add_client();
  FakeClient& rival = world.add_client();
  const Id held = left_behind.hold("a");
  left_behind.cut_from = winner.index;
  rival.cut_from = old.index;
  old.cut_from_peers = old.cut_from_arbiter = true;
  world.run_until([&] { return winner.report().primary; });

  // Beats would tell it that it is deposed, but they have a socket of their own.
  old.on_peer_frame = [](const auto& frame) {
    return !std::holds_alternative<broker::peer::Beat>(frame.message);
  };
  old.cut_from_peers = false;
  rival.hold("a");
  REQUIRE(old.report().primary);
  CHECK_FALSE(left_behind.holds(held));
}

TEST_CASE("a slow list does not revive a hold whose TTL the new primary has ended") {
  World world({2, true});
  FakeClient& slow = world.add_client(30s);
  FakeClient& next = world.add_client();
  FakeClient& last = world.add_client();
  slow.hold({{"a", 1s}});
  const Id second = next.ask({{"a", 10s}});
  world.run_for(20ms);
  const Id third = last.ask("a");
  slow.on_send = [&](const auto& frame) {
    if (carries<wire::ListHold>(frame)) slow.latency = 2s;
    return true;
  };
  world.crash(world.primary());
  world.run_for(4s);
  CHECK(next.holds(second));
  CHECK_FALSE(last.granted(third));
  CHECK(world.primary().report().holds == 1);
}

TEST_CASE("a late standby gets an exact copy through a lossy link, while the table changes") {
  World world({2, true});
  FakeClient& client = world.add_client(60s);
  FakeBroker& standby = world.standby();
  world.wipe(standby);
  std::deque<Id> held;
  for (int index = 0; index < 9000; ++index) held.push_back(client.ask(std::to_string(index)));
  client.await(held.back());

  int frames = 0;
  int pieces = 0;
  standby.on_peer_frame = [&](const auto& frame) {
    pieces += is<broker::peer::Piece>(frame) ? 1 : 0;
    return is<broker::peer::Beat>(frame) || ++frames % 7 != 0;
  };
  world.start(standby);
  for (int index = 0; index < 9000 && !standby.report().in_sync; ++index) {
    client.release(held.front());
    held.pop_front();
    held.push_back(client.ask("later " + std::to_string(index)));
    world.run_for(300us);
  }
  world.await_all_in_sync();
  client.await(held.back());
  CHECK(pieces > 3);

  client.frozen = true;  // So that the new table is the mirror's alone.
  world.run_for(300ms);
  world.crash(world.primary());
  CHECK(world.primary().report().holds == held.size());
}

TEST_CASE("a standby that paused with a piece unread does not join with it") {
  World world({2, true});
  FakeBroker& standby = world.standby();
  world.crash(standby);
  world.run_for(7s);
  bool paused = false;
  standby.on_peer_frame = [&](const auto& frame) {
    if (is<broker::peer::Piece>(frame) && !std::exchange(paused, true)) standby.frozen = true;
    return true;
  };
  world.start(standby);
  world.run_for(7s);
  FakeClient& holder = world.add_client();
  holder.hold("a");
  standby.frozen = false;
  standby.reads_late = true;
  world.run_for(2s);
  holder.frozen = true;
  world.crash(world.primary());
  CHECK(world.primary().report().holds == 1);
}

TEST_CASE("a client leaves a deposed primary that still takes its requests, though it missed the greeting") {
  World world({2, GENERATE(true, false)});
  FakeClient& client = world.add_client();
  const Id held = client.hold("a");
  client.cut_from = world.standby().index;
  world.primary().cut_from_peers = world.primary().cut_from_arbiter = true;
  for (int round = 0; round < 80; ++round) {
    if (round == 15) client.cut_from.reset();
    client.ask(std::to_string(round));
    world.run_for(100ms);
  }
  CHECK(client.holds(held));
}

TEST_CASE("a newcomer passes no wait from before a takeover that left group time behind") {
  World world({2});
  FakeBroker& old = world.primary();
  FakeBroker& heir = world.standby();
  FakeClient& holder = world.add_client();
  FakeClient& first = world.add_client();
  const Id lock = holder.hold("a");
  std::optional<broker::peer::Frame> late_beat;
  heir.on_peer_frame = [&](const auto& frame) {
    if (!late_beat && std::holds_alternative<broker::peer::Beat>(frame.message)) late_beat = frame;
    return true;
  };
  world.run_for(2s);
  const Id early = first.ask("a");
  world.run_for(100ms);
  world.crash(old);
  world.run_for(10ms);
  heir.unread.emplace_back([&] { heir.replica->receive(old.index, *late_beat); });
  world.run_for(1s);

  FakeClient& newcomer = world.add_client();
  newcomer.cut_off = true;
  const Id later = newcomer.ask("a");
  world.run_for(2s);
  newcomer.cut_off = false;
  world.run_for(2s);
  REQUIRE(world.primary().report().waits == 2);
  holder.release(lock);
  world.run_for(100ms);
  CHECK(first.granted(early));
  CHECK_FALSE(newcomer.granted(later));
}

}  // namespace baton::test
