#include <regex>

#include "broker/tally/contention.h"
#include "tests/http/web.h"
#include "tests/support/relay.h"

namespace baton::test {
namespace {

void check_with_promtool(std::vector<std::string> words, const std::string& input = {}) {
  words.insert(words.begin(), "promtool");
  const Outcome outcome = run(words, {.directory = BATON_SOURCE_DIR, .input = input});
  CAPTURE(outcome.out, outcome.err);
  CHECK(outcome.code == 0);
}

}  // namespace

TEST_CASE_METHOD(Served, "metrics count grants, waits and holds, and name no lock") {
  Client holder = broker.client();
  Client other = broker.client();
  Lock lock = holder.acquire("payroll");
  CHECK_FALSE(other.try_acquire("payroll"));
  CHECK(code_of([&] { (void)other.acquire("payroll", {.timeout = 10ms}); }) == ErrorCode::timeout);
  broker.await_waiters("payroll", 0);
  Pending next(other, "payroll");
  REQUIRE(eventually([&] { return web.metric("longest_wait_seconds") > 0.03; }));
  CHECK(web.metric("holds") == 1);
  CHECK(web.metric("waits") == 1);
  lock.release();
  const Lock granted = next.take();

  CHECK(web.metric("longest_wait_seconds") == 0);
  CHECK(web.metric("grants_total") == 2);
  CHECK(web.metric("queued_grants_total") == 1);
  CHECK(web.metric("busy_tries_total") == 1);
  CHECK(web.metric("abandoned_waits_total") == 1);
  CHECK(web.metric(R"(wait_seconds_bucket{le="0.025"})") == 1);
  CHECK(web.metric(R"(wait_seconds_bucket{le="300"})") == 2);
  CHECK(web.metric("wait_seconds_sum") > 0.03);
  CHECK(web.metric(R"(hold_seconds_bucket{le="0.025"})") == 0);
  CHECK(web.metric("hold_seconds_count") == 1);
  CHECK_THAT(web.get("/metrics").body, !Contains("payroll"));
  CHECK_THAT(web.get("/api/vitals").body, Contains(R"("contended":[{"name":"payroll")"));
  const std::regex charted(R"("queued_grants":\[(0,)*1[,\]])");
  CHECK(eventually([&] { return std::regex_search(web.get("/api/vitals").body, charted); }));
}

TEST_CASE_METHOD(Served, "metrics count expiries and evictions, but not the end of a minimum hold") {
  Client client = broker.client();
  client.acquire("minimum", {.min_hold = 200ms}).release();
  (void)client.acquire_detached("brief", {.ttl = 100ms});
  Worker worker(broker.address(), {.session_timeout = short_lease});
  worker.acquire("orphan");
  worker.kill();
  for (const char* name : {"minimum", "brief", "orphan"}) broker.await_holders(name, 0);
  const Lock lock = client.acquire("wanted");
  CHECK(broker.client().evict("wanted") == 1);

  CHECK(web.metric(R"(expiries_total{kind="ttl"})") == 1);
  CHECK(web.metric(R"(expiries_total{kind="session"})") == 1);
  CHECK(web.metric("evictions_total") == 1);
  CHECK_THAT(web.get("/api/vitals").body, Contains("orphan") && Contains("brief") && Contains("wanted"));
}

TEST_CASE_METHOD(Served, "a recovering broker is healthy but not ready") {
  Worker worker(broker.address(), {.session_timeout = long_lease});
  worker.acquire("job");
  worker.pause();
  broker.restart();
  CHECK(web.get("/healthz").status == 200);
  const Page unready = web.get("/readyz");
  CHECK(unready.status == 503);
  CHECK(unready.body == "recovering\n");
  worker.resume();
  CHECK(eventually([&] { return web.get("/readyz").status == 200; }));
}

TEST_CASE("a pair's metrics pass promtool, and show roles, lag and a failover") {
  Group group({.sync = false});
  Member& old_primary = group.primary();
  Member& successor = group.standby();
  const Web first(old_primary.port());
  const Web second(successor.port());
  const std::string peer = "{peer=\"" + successor.address() + "\"}";
  Client client = group.client({.session_timeout = long_lease});
  client.connect();
  CHECK(first.metric("primary") == 1);
  CHECK(second.metric("in_sync") == 1);
  CHECK(second.get("/readyz").body == "standby\n");
  CHECK(eventually([&] { return first.metric("mirror_lag_changes" + peer) == 0; }));

  const Relay relay(group);
  std::string text;
  for (const Web& web : {first, Web(relay.port())}) {
    const std::string page = web.get("/metrics").body;
    check_with_promtool({"check", "metrics"}, page);
    text += page;
  }
  const std::string rules = read_file(BATON_SOURCE_DIR "/packaging/alerts.yml");
  const std::regex metric_name(R"(baton_\w+)");
  for (std::sregex_iterator used(rules.begin(), rules.end(), metric_name), end; used != end; ++used) {
    CHECK_THAT(text, Contains("# TYPE " + used->str() + " "));
  }

  successor.freeze();
  const Lock lock = client.acquire("job");
  CHECK(first.metric("mirror_lag_changes" + peer) >= 1);
  CHECK(eventually([&] { return first.metric("mirror_lag_seconds" + peer) > 0; }));
  successor.thaw();
  CHECK(eventually([&] { return first.metric("mirror_lag_changes" + peer) == 0; }));
  group.await_in_sync();
  old_primary.kill();
  CHECK(eventually([&] { return second.metric("primary") == 1; }));
  CHECK(second.metric("failovers_total") == 1);
  CHECK(second.metric("peer_up{peer=\"" + old_primary.address() + "\"}") == 0);
}

TEST_CASE("a failover ends no wait, and a thawed primary reports no expiry") {
  Group group;
  Member& old_primary = group.primary();
  const Web first(old_primary.port());
  const Web second(group.standby().port());
  Client holder = group.client({.session_timeout = 2 * short_lease});
  Client waiter = group.client({.session_timeout = 2 * short_lease});
  holder.connect();
  const Lock lock = holder.acquire("job");
  const Pending one(waiter, "job");
  const Pending another(waiter, "job");
  group.await_waiters("job", 2);

  old_primary.freeze();
  REQUIRE(eventually([&] { return second.metric("primary") == 1; }));
  // Once these waits are that old, the leases that the frozen primary knows of have run out.
  const double frozen_at = second.metric("longest_wait_seconds");
  REQUIRE(eventually([&] { return second.metric("longest_wait_seconds") > frozen_at + 2; }));
  old_primary.thaw();
  REQUIRE(eventually([&] { return first.metric("primary") == 0; }));

  CHECK(group.inspect("job").holders.at(0).token == lock.token());
  CHECK(second.metric("waits") == 2);
  for (const Web& web : {first, second}) {
    CHECK(web.metric("abandoned_waits_total") == 0);
    CHECK(web.metric(R"(expiries_total{kind="session"})") == 0);
    CHECK_THAT(web.get("/api/vitals").body, !Contains("session_expired") && Contains(R"("contended":[])"));
  }
}

TEST_CASE_METHOD(Served, "metrics count pauses and revocations") {
  const auto baton = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {program("baton"), "--broker", broker.address()});
    return run(words).code;
  };
  (void)broker.client().acquire_detached("job", {.ttl = long_lease});
  REQUIRE(baton({"pause", "deploy/"}) == 0);
  REQUIRE(baton({"revoke", "job", "--force"}) == 0);
  CHECK(web.metric("pauses") == 1);
  CHECK(web.metric("longest_pause_seconds") > 0);
  CHECK(web.metric("revocations_total") == 1);
  CHECK(web.metric("history_dropped_entries_total") == 0);
  REQUIRE(baton({"resume", "deploy/"}) == 0);
  CHECK(web.metric("pauses") == 0);
  CHECK(web.metric("longest_pause_seconds") == 0);
}

TEST_CASE("the example alerts are valid, and fire when they should") {
  check_with_promtool({"check", "rules", "packaging/alerts.yml"});
  check_with_promtool({"test", "rules", "tests/http/alerts_test.yml"});
}

TEST_CASE("the most contended name stands out from a flood of others, until it is old") {
  broker::Contention contention;
  const broker::GroupTime start(1h);
  for (std::uint32_t index = 0; index < 10'000; ++index) {
    contention.add("once/" + std::to_string(index), index, 1ms, start);
    if (index >= 5000 && index % 50 == 0) contention.add("hot", 7, 2ms, start);
  }
  const auto period = broker::Contention::period;
  CHECK(contention.top(1000, start).size() == 256);
  CHECK(contention.top(1, start).at(0).name == "hot");
  CHECK(contention.top(1, start).at(0).waited == 200ms);
  contention.add("new", 8, 1ms, start + period);
  CHECK(contention.top(1, start + period).at(0).name == "hot");
  CHECK(contention.top(1, start + 2 * period).at(0).name == "new");
  CHECK(contention.top(1, start + 3 * period).empty());
}

}  // namespace baton::test
