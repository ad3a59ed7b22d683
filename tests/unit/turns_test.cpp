// Taking turns over a network that loses, delays and repeats.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {

TEST_CASE("a release wakes only the next waiter, in arrival order") {
  World world;
  FakeClient& first = world.add_client();
  FakeClient& second = world.add_client();
  FakeClient& third = world.add_client();
  const Id held = first.hold("a");
  const Id next = second.ask("a");
  world.run_for(50ms);
  const Id last = third.ask("a");
  world.run_for(50ms);

  int frames_to_third = 0;
  third.on_receive = [&](const auto&) { return ++frames_to_third > 0; };
  first.release(held);
  world.run_for(1ms);
  REQUIRE(second.granted(next));
  CHECK(frames_to_third == 0);
  second.release(next);
  world.run_for(1ms);
  REQUIRE(third.granted(last));
  CHECK(first.token(held) < second.token(next));
  CHECK(second.token(next) < third.token(last));
}

TEST_CASE("a cycle is one round trip, and a batch is one frame") {
  World world;
  FakeClient& client = world.add_client();
  client.release(client.hold("warm up"));
  world.run_for(50ms);
  int sent = 0;
  int received = 0;
  client.on_send = [&](const auto&) { return ++sent > 0; };
  client.on_receive = [&](const auto&) { return ++received > 0; };
  for (int cycle = 0; cycle < 10; ++cycle) client.release(client.hold("a"));
  CHECK(received == 10);

  sent = received = 0;
  for (int index = 0; index < 99; ++index) client.ask(std::to_string(index));
  client.hold("last");
  CHECK(sent == 1);
  CHECK(received == 1);
}

TEST_CASE("after a lost grant the acquire is repeated, and one release frees it") {
  World world;
  FakeClient& client = world.add_client();
  int lost = 0;
  client.on_receive = lose_first<wire::Granted>(lost);
  const Id held = client.hold("a");
  CHECK(lost == 1);
  client.release(held);
  world.run_for(1ms);
  FakeClient& rival = world.add_client();
  CHECK(rival.token(rival.hold({.terms = {"a"}, .timeout = 0s})) == client.token(held) + 1);
}

TEST_CASE("old frames, delivered again, change nothing") {
  World world;
  FakeClient& client = world.add_client();
  FakeClient& rival = world.add_client();
  std::vector<wire::ClientFrame> sent;
  client.on_send = [&](const auto& frame) { return sent.push_back(frame), true; };
  client.release(client.hold("a"));
  client.release(client.hold("b"));
  const Id again = client.hold("a");
  for (const auto& frame : std::vector(sent)) world.inject(client, frame);
  world.run_for(10ms);
  CHECK(client.holds(again));
  CHECK(rival.error_of(rival.ask({.terms = {"a"}, .timeout = 0s})) == ErrorCode::busy);
  CHECK_FALSE(rival.error_of(rival.ask({.terms = {"b"}, .timeout = 0s})));
}

TEST_CASE("a session cannot be used without its secret") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& other = world.add_client();
  wire::Requests seen;
  holder.on_send = [&](const wire::ClientFrame& frame) {
    if (const auto* requests = std::get_if<wire::Requests>(&frame)) seen = *requests;
    return true;
  };
  const Id held = holder.hold("a");
  seen.secret.bytes.back() ^= 1;
  seen.first += seen.items.size();
  seen.items = {wire::Release{held}};
  world.inject(other, seen);
  world.inject(other, wire::Leave{1, seen.session, seen.secret});
  CHECK(other.error_of(other.ask({.terms = {"a"}, .timeout = 0s})) == ErrorCode::busy);
}

TEST_CASE("a poller never queues, and its intervals keep within the jitter") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& poller = world.add_client();
  const Id held = holder.hold("a");
  std::vector<Time> tries;
  poller.on_send = [&](const auto& frame) {
    if (carries<wire::Acquire>(frame)) tries.push_back(world.now());
    return true;
  };
  const Id polling = poller.ask({.terms = {"a"}, .poll = 100ms, .jitter = 0.5});
  world.run_for(10s);
  std::set<Duration> gaps;
  for (std::size_t index = 1; index < tries.size(); ++index) gaps.insert(tries[index] - tries[index - 1]);
  REQUIRE(gaps.size() > 50);
  CHECK(*gaps.begin() >= 50ms);
  CHECK(*gaps.rbegin() <= 151ms);

  const Id queued = holder.ask("a");
  holder.release(held);
  CHECK_FALSE(holder.error_of(queued));
  holder.release(queued);
  CHECK_FALSE(poller.error_of(polling));
}

TEST_CASE("a session with many holds ends over several turns") {
  World world({2, GENERATE(true, false)});
  FakeClient& client = world.add_client();
  for (int index = 0; index < 5000; ++index) client.ask(std::to_string(index));
  client.hold("last");
  const FakeBroker& primary = world.primary();
  std::set<std::uint64_t> counts;
  client.core().close();
  world.run_until([&] { return counts.insert(primary.report().holds), primary.report().sessions == 0; });
  CHECK(counts.size() > 2);
  CHECK(*counts.begin() == 0);
}

TEST_CASE("the broker refuses sessions and claims past its limits, and serves the rest") {
  World world;
  world.broker.config.limits = {.session_timeout = 10s, .sessions = 1, .claims = 2};
  world.restart_broker();
  FakeClient& greedy = world.add_client(11s);
  CHECK(greedy.error_of(greedy.ask("a")) == ErrorCode::invalid_argument);
  FakeClient& client = world.add_client();
  const Id held = client.hold("a");
  client.hold("b");
  CHECK(client.error_of(client.ask("c")) == ErrorCode::limit_exceeded);
  FakeClient& extra = world.add_client();
  CHECK(extra.error_of(extra.ask("d")) == ErrorCode::limit_exceeded);
  client.release(held);
  CHECK_FALSE(client.error_of(client.ask("c")));
}

}  // namespace baton::test
