// Frames are lost between the brokers, while clients reach both.
#include "tests/group/scene.h"
#include "tests/group/stand_in.h"

namespace baton::test {
namespace {

struct SeparablePair {
  SeparablePair() {
    group[0].flags()["--peer"] = stand_ins[1].address();
    group[1].flags()["--peer"] = stand_ins[0].address();
    group.start();
  }

  const bool sync = each_mode();
  Group group{{.sync = sync, .start = false}};
  std::array<StandIn, 2> stand_ins{StandIn(group[0]), StandIn(group[1])};
};

TEST_CASE_METHOD(SeparablePair, "a grant that the standby never heard of survives the primary") {
  Client holder = patient_client(group);
  Client rival = patient_client(group);
  const std::uint64_t earlier = holder.acquire("other").token();
  rival.connect();
  Member& primary = group.primary();

  group.arbiter().kill();  // So that the roles stay as they are during the stall.
  for (StandIn& stand_in : stand_ins) stand_in.cut();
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

TEST_CASE_METHOD(SeparablePair, "brokers that cannot hear each other settle on one primary") {
  Line line(group);
  Traffic traffic(group);
  const int swaps = group.arbiter().times_logged("epoch");
  for (StandIn& stand_in : stand_ins) stand_in.cut();
  await("either to swap the other out", [&] { return group.arbiter().times_logged("epoch") > swaps; });
  traffic.check_flows();
  line.check_unchanged();

  for (StandIn& stand_in : stand_ins) stand_in.restore();
  group.await_in_sync();
  traffic.check_flows();
  line.check_served_in_order();
}

TEST_CASE_METHOD(SeparablePair, "a standby asks again for the frames that it missed") {
  for (StandIn& stand_in : stand_ins) stand_in.lose_one_in(7);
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
