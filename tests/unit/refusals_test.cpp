// Requests that would weaken a hold are refused, even from a client that skips the library's checks.
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

constexpr auto invalid = ErrorCode::invalid_argument;
constexpr Secret chosen_handle{{7, 7}};

client::ClaimSpec claim_with(const wire::JobTerms& job, const Secret& handle = {}) {
  return {.terms = {.name = "a",
                    .ttl = handle && !job.adopts ? Duration(1min) : Duration{},
                    .handle = handle,
                    .revision = wire::Revision::release_0_2,
                    .job = job},
          .detached = handle && !job.adopts};
}

std::optional<ErrorCode> error_of_request(FakeClient& client, const auto& request) {
  return client.error_of(client.group().request(request));
}

void check_still_keeps_out(World& world, FakeClient& holder, Id held) {
  FakeClient& rival = world.add_client();
  CHECK(rival.error_of(rival.ask({.terms = {"a"}, .timeout = 0s})) == ErrorCode::busy);
  CHECK(holder.holds(held));
}

}  // namespace

TEST_CASE("the broker checks an operator's requests itself") {
  World world;
  FakeClient& client = world.add_client();
  const Id held = client.hold("a");
  CHECK(error_of_request(client, wire::Define{"", 0, {.limit = 1}}) == invalid);
  CHECK(error_of_request(client, wire::Define{"a", 0, {.limit = 1, .items = {"x", "y"}}}) == invalid);
  CHECK(error_of_request(client, wire::Pause{std::string(100'000, 'p')}) == invalid);
  CHECK(error_of_request(client, wire::Revoke{.name = "a", .token = client.token(held), .holder = "both"}) ==
        invalid);
  CHECK(error_of_request(client, wire::Evict{""}) == invalid);
  check_still_keeps_out(world, client, held);
}

TEST_CASE("the broker checks a holder's requests itself") {
  World world;
  FakeClient& client = world.add_client();
  const bool runs_once = GENERATE(false, true);
  const Id held =
      client.hold(claim_with(runs_once ? wire::JobTerms{.once_key = "k", .remember = 1h} : wire::JobTerms{}));
  CHECK(error_of_request(client, wire::Renew{held, 0, -1s}) == invalid);
  CHECK(error_of_request(client, wire::Detach{held, 0, runs_once ? chosen_handle : Secret{}, 1s}) == invalid);
  if (!runs_once) CHECK(error_of_request(client, wire::MarkDone{held}) == invalid);
  world.run_for(2s);
  check_still_keeps_out(world, client, held);
}

TEST_CASE("a hold that two entries count on is neither converted, detached nor given up") {
  World world;
  FakeClient& client = world.add_client();
  const Id outer = client.hold({{"a"}, "owner"});
  const Id inner = client.hold({{"a"}, "owner"});
  CHECK(client.error_of(client.core().convert(inner, true)) == invalid);
  CHECK(client.error_of(client.core().detach(inner, 1s)) == invalid);
  CHECK(client.error_of(client.core().sleep(inner, "ready", {})) == invalid);
  world.run_for(2s);
  check_still_keeps_out(world, client, outer);
}

TEST_CASE("a job's hold is not given up for a condition, and a re-entry is no new job") {
  World world;
  FakeClient& client = world.add_client();
  client::ClaimSpec job = claim_with(GENERATE(wire::JobTerms{.once_key = "k", .remember = 1h},
                                              wire::JobTerms{.newest = wire::Newest::supersede}));
  job.owner = "owner";
  const bool is_reentry = GENERATE(false, true);
  const Id held = is_reentry ? client.hold({{"a"}, "owner"}) : client.hold(job);
  CHECK(client.error_of(is_reentry ? client.ask(job) : client.core().sleep(held, "ready", {})) == invalid);
  check_still_keeps_out(world, client, held);
}

TEST_CASE("a repeatable hold is neither adopted nor granted again as another kind") {
  World world;
  FakeClient& caller = world.add_client();
  FakeClient& other = world.add_client();
  client::ClaimSpec repeat = claim_with({.repeatable = true}, chosen_handle);
  const wire::Token token = caller.token(caller.hold(repeat));
  CHECK(other.error_of(other.ask(claim_with({.adopts = true}, chosen_handle))) == invalid);
  repeat.terms.shared = true;
  CHECK(other.error_of(other.ask(repeat)) == invalid);
  repeat.terms.shared = false;
  CHECK(other.token(other.hold(repeat)) == token);
}

TEST_CASE("the holder of a repeatable hold cannot reach a later one with the same handle") {
  World world;
  FakeClient& caller = world.add_client();
  const auto release = [&](wire::Token token) {
    return error_of_request(caller, wire::ReleaseDetached{.handle = chosen_handle, .token = token});
  };
  const client::ClaimSpec repeat = claim_with({.repeatable = true}, chosen_handle);
  const wire::Token earlier = caller.token(caller.hold(repeat));
  REQUIRE_FALSE(release(earlier));
  const wire::Token later = caller.token(caller.hold(repeat));
  CHECK(release(earlier) == ErrorCode::lost);
  CHECK_FALSE(release(later));
}

}  // namespace baton::test
