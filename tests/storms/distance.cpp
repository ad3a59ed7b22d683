#include "tests/storms/storm.h"
#include "tests/support/distant_pair.h"

namespace baton::test {
namespace {

TEST_CASE("distance") {
  DistantPair site({.members = 50ms, .witness = 200ms, .clients = 300ms});
  Member& primary = site.group.primary();
  const std::uint64_t epoch = primary.status().epoch;
  std::deque<Polite> clients;
  while (clients.size() < 4) clients.emplace_back(site.client(), "kept/" + std::to_string(clients.size()));

  const std::chrono::milliseconds span = scaled(600'000ms);
  for (Polite& client : clients) client.work_for(span / 4);
  CHECK(primary.status().epoch == epoch);
  CHECK(primary.times_logged("dropping standby") == 0);

  primary.kill();
  const double failover_ms = clients.front().work_for(6s).longest_ms;
  for (Polite& client : clients) client.work_for(1ms);
  fmt::print("far apart for {} s: the longest acquire and release through a failover took {:.0f} ms\n",
             span / 1s, failover_ms);
}

}  // namespace
}  // namespace baton::test
