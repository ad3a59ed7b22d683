// A client sends a broker nothing from a later revision than the one that it reports.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

client::ClaimSpec with_a_new_option(std::string name) {
  return {{.name = std::move(name), .revision = wire::Revision::release_0_2}};
}

}  // namespace

TEST_CASE("a parent is named after each Attach, to brokers that can take it") {
  World world;
  const bool is_old = GENERATE(false, true);
  FakeClient& client = world.add_client(5s, false, wire::Nest{"outer", 7});
  client.sees_revision = is_old ? wire::Revision::release_0_1 : wire::Revision::release_0_2;
  std::set<std::uint64_t> epochs;
  client.on_send = [&](const wire::ClientFrame& frame) {
    if (carries<wire::Nest>(frame)) epochs.insert(std::get<wire::Requests>(frame).epoch.number);
    return true;
  };
  const Id held = client.hold("a");
  world.restart_broker();
  world.run_for(10s);
  CHECK(client.holds(held));
  CHECK(epochs.size() == (is_old ? 0 : 2));
}

TEST_CASE("a new option is refused without being sent to an older broker") {
  World world(GENERATE(Deployment{}, Deployment{.brokers = 3, .majority = true}));
  FakeClient& client = world.add_client();
  client.sees_revision = wire::Revision::release_0_1;
  if (GENERATE(false, true)) client.await(client.core().connect());
  bool sent = false;
  client.on_send = [&](const auto& frame) {
    sent = sent || carries<wire::Acquire>(frame) || carries<wire::ListWait>(frame);
    return true;
  };
  CHECK_THROWS_WITH(client.hold(with_a_new_option("a")), Catch::Contains("upgrade batond"));
  CHECK_FALSE(sent);
  CHECK(client.holds(client.hold("a")));
}

TEST_CASE("a renewal by handle reaches an older broker without the later fields") {
  World world;
  FakeClient& client = world.add_client();
  client.sees_revision = wire::Revision::release_0_1;
  std::vector<wire::RenewDetached> sent;
  client.on_send = [&](const wire::ClientFrame& frame) {
    if (!carries<wire::RenewDetached>(frame)) return true;
    for (const wire::Request& item : std::get<wire::Requests>(frame).items) {
      if (const auto* renewal = std::get_if<wire::RenewDetached>(&item)) sent.push_back(*renewal);
    }
    return true;
  };
  client.await(client.group().request(wire::RenewDetached{{1, 2}, 0, 5s, 7, true}));
  REQUIRE(sent.size() == 1);
  CHECK(std::tuple(sent[0].ttl, sent[0].token, sent[0].only_extends) == std::tuple(5s, 0U, false));
}

TEST_CASE("a hold with a new option is lost to a rollback, and passes on only when it is let go") {
  World world;
  FakeClient& holder = world.add_client();
  FakeClient& next = world.add_client();
  holder.sees_revision = wire::Revision::release_0_2;
  const Id held = holder.hold(with_a_new_option("a"));
  const Id waiting = next.ask("a");
  bool listed = false;
  holder.on_send = [&](const auto& frame) { return listed = listed || carries<wire::ListHold>(frame), true; };
  holder.sees_revision = wire::Revision::release_0_1;
  world.restart_broker();
  world.run_for(2s);
  CHECK(holder.losses == std::vector{held});
  CHECK_FALSE(listed);
  CHECK_FALSE(next.granted(waiting));
  holder.release(held);
  world.run_for(100ms);
  CHECK(next.granted(waiting));
}

TEST_CASE("a broker's word that a member is outdated is passed on as it is") {
  const Error error = client::error_for(wire::Code::outdated, "upgrade 10.0.0.2:7412");
  CHECK(error.code() == ErrorCode::protocol);
  CHECK(std::string(error.what()) == "upgrade 10.0.0.2:7412");
}

}  // namespace baton::test
