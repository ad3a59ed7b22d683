// Frames are lost between the brokers, while clients reach both.
#include "tests/group/relay.h"
#include "tests/group/scene.h"

namespace baton::test {
namespace {

struct RelayedPair {
  RelayedPair() {
    group[0].flags()["--peer"] = relays[1].address();
    group[1].flags()["--peer"] = relays[0].address();
    group.start();
  }

  const bool sync = each_mode();
  Group group{{.sync = sync, .start = false}};
  std::array<Relay, 2> relays{Relay(group[0]), Relay(group[1])};
};

TEST_CASE_METHOD(RelayedPair, "a grant that the standby never heard of survives the primary") {
  Client holder = patient_client(group);
  Client rival = patient_client(group);
  const std::uint64_t earlier = holder.acquire("other").token();
  rival.connect();
  Member& primary = group.primary();

  group.arbiter().kill();  // So that the roles stay as they are during the stall.
  for (Relay& relay : relays) relay.cut();
  Pending wait(holder, "a");
  if (sync) {
    CHECK(throughout(300ms, [&] { return !wait.done(); }));
  } else {
    REQUIRE(eventually([&] { return wait.done(); }));
  }
  primary.kill();
  group.arbiter().start();

  Lock lock = wait.take();
  CHECK(lock.token() > earlier);
  CHECK_FALSE(rival.try_acquire("a"));
  CHECK(rival.check("a", lock.token()));
  CHECK(lock.held());
  lock.release();
  CHECK(rival.acquire("a").token() > lock.token());
}

TEST_CASE_METHOD(RelayedPair, "brokers that cannot hear each other settle on one primary") {
  Line line(group);
  Traffic traffic(group);
  const int swaps = group.arbiter().times_logged("epoch");
  for (Relay& relay : relays) relay.cut();
  await("either to swap the other out", [&] { return group.arbiter().times_logged("epoch") > swaps; });
  traffic.check_flows();
  line.check_unchanged();

  for (Relay& relay : relays) relay.restore();
  group.await_in_sync();
  traffic.check_flows();
  line.check_served_in_order();
}

TEST_CASE_METHOD(RelayedPair, "a standby asks again for the frames that it missed") {
  for (Relay& relay : relays) relay.lose_one_in(7);
  Line line(group);
  Traffic traffic(group);
  traffic.check_flows();
  group.await_in_sync();
  group.primary().kill();
  traffic.check_flows();
  line.check_served_in_order();
}

}  // namespace
}  // namespace baton::test
