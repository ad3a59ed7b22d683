// A whole fleet comes back at once.
#include "tests/storms/storm.h"

namespace baton::test {
namespace {

// Kills the primary, starts it again if it is alone, and outlasts every lease from before.
void check_fleet_survives(Group& group, const std::string& kind, int count, const std::string& title) {
  ClientOptions options = group.with_keys({});
  options.brokers.clear();
  for (const Member& member : group.members()) options.brokers.push_back(member.address());
  Fleet fleet(options, kind, count);
  REQUIRE(fleet.lost() == 0);

  Member& primary = group.primary();
  const StormClock::time_point start = StormClock::now();
  primary.kill();
  if (group.members().size() == 1) primary.start();
  (void)group.client({.connect_timeout = 60s}).acquire("first after");
  const double seconds = (StormClock::now() - start) / 1.0s;
  std::this_thread::sleep_until(start + 7s);
  const int lost = fleet.lost();
  fmt::print("{}, {}: {} of {} lost; the next grant came after {:.1f} s\n",
             group.members().size() == 1 ? "restart" : "sync failover", title, lost, count, seconds);
  CHECK(lost == 0);
}

void check_crowd_survives(const GroupOptions& options) {
  Group group(options);
  check_fleet_survives(group, "holders", scaled(options.keyed ? 5000 : 10'000),
                       options.keyed ? "holders with keys" : "plain holders");
}

TEST_CASE("restart") { check_crowd_survives({.size = 1}); }
TEST_CASE("restart with keys") { check_crowd_survives({.size = 1, .keyed = true}); }
TEST_CASE("failover") { check_crowd_survives({}); }
TEST_CASE("failover with keys") { check_crowd_survives({.keyed = true}); }

TEST_CASE("long list") {
  Group group({.size = GENERATE(1U, 2U)});
  check_fleet_survives(group, "holds", scaled(1'000'000), "holds of one session");
}

}  // namespace
}  // namespace baton::test
