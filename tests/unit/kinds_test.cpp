// Conversions, several names, conditions, watches and deadlocks, where frames are lost or epochs change.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

client::ClaimSpec reading(const std::string& name) { return {{.name = name, .shared = true}}; }

// The values of the holders after each change, until there is none for a second.
std::vector<std::string> read_changes(FakeClient& client, Id watch) {
  std::vector<std::string> values;
  for (;;) {
    const auto& replies = client.await(client.group().watches().next(watch, 1s)).replies;
    if (replies.empty()) return values;
    const auto& holders = std::get<wire::Listing>(replies.front()).locks.front().claims;
    values.push_back(holders.empty() ? "none" : holders.front().value);
  }
}

}  // namespace

TEST_CASE(
    "an upgrade survives a failover whose mirror missed it, and one whose news was lost is made again") {
  const bool sync = GENERATE(true, false);
  World world({2, sync});
  FakeClient& client = world.add_client();
  FakeClient& reader = world.add_client();
  const Id held = client.hold(reading("a"));
  reader.release(reader.hold(reading("a")));
  world.run_for(10ms);
  int lost = 0;
  if (sync) client.on_receive = lose_first<wire::Done>(lost);
  world.standby().cut_from_peers = !sync;
  const Id upgrade = client.core().convert(held, false);
  world.run_for(10ms);
  world.crash(world.primary());
  const wire::Token token = client.await(upgrade).token;
  CHECK(token > client.token(held) + 1);
  const Id blocked = reader.ask(reading("a"));
  world.run_for(10s);
  CHECK(client.holds(held));
  CHECK_FALSE(reader.granted(blocked));
  CHECK(reader.await(reader.core().check("a", token)).yes);
}

TEST_CASE("a watch shows each change once and in order, through lost frames and a failover") {
  World world({2, GENERATE(true, false)});
  FakeClient& watcher = world.add_client();
  FakeClient& client = world.add_client();
  const Id watch = watcher.group().watches().add("leader");
  CHECK(read_changes(watcher, watch) == std::vector<std::string>{"none"});
  int lost = 0;
  watcher.on_receive = lose_first<wire::Holders>(lost);
  const Id first = client.hold({{.name = "leader", .ttl = 1h, .value = "one"}});
  const Id second = client.ask({{.name = "leader", .value = "two"}});
  client.await(client.core().renew(first, {}));
  world.run_for(1s);
  world.crash(world.primary());
  world.run_for(1s);
  client.release(first);
  client.await(second);
  client.release(second);
  CHECK(read_changes(watcher, watch) == std::vector<std::string>{"one", "two", "none"});
}

}  // namespace baton::test
