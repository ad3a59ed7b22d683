// No timeout assumes a short network, or a name whose first address works.
#include "tests/group/scene.h"
#include "tests/support/distant_pair.h"

namespace baton::test {
namespace {

TEST_CASE("a pair with keys starts and fails over, with its witness and clients on other continents") {
  DistantPair site({.members = 50ms, .witness = 300ms, .clients = 350ms});
  std::atomic<int> warnings = 0;
  Client client = site.client(
      {.log = [&](LogLevel level, std::string_view) { warnings += level == LogLevel::warning ? 1 : 0; }});
  Lock lock = client.acquire("job");
  const int warnings_at_start = warnings;
  CHECK(throughout(2s, [&] { return lock.held() && warnings == warnings_at_start; }));

  site.group.primary().kill();
  CHECK(client.acquire("next", {.timeout = patience}).token() > lock.token());
  CHECK(lock.held());
}

TEST_CASE("a client with keys finishes a handshake that takes longer than its patience with silence") {
  Group group({.size = 1, .keyed = true});
  const Distance far(group[0].port(), 700ms);
  Client client(group.with_keys({.brokers = {far.address()}, .connect_timeout = patience}));
  CHECK(client.acquire("job").held());
}

}  // namespace
}  // namespace baton::test
