// The lists of locks and claims, when they are too long for one page or for one turn of the loop.
#include <nlohmann/json.hpp>
#include <set>

#include "tests/http/web.h"

namespace baton::test {
namespace {

using nlohmann::json;

struct Crowded : Served {
  Client crowd = broker.client({.session_timeout = long_lease, .label = "crowd"});
  std::deque<Pending> claims;

  [[nodiscard]] json ask(const std::string& path) const { return json::parse(web.get(path).body); }

  void await_claims() {
    REQUIRE(eventually([&] { return web.metric("holds") + web.metric("waits") >= claims.size(); }));
  }
};

}  // namespace

TEST_CASE_METHOD(Crowded, "an exact match is the first lock, and the pages have every other one once") {
  for (int number = 2110; number > 0; --number)
    claims.emplace_back(crowd, "orders/" + std::to_string(number));
  await_claims();
  json page = ask("/api/locks?filter=orders/2");
  REQUIRE(page["locks"][0]["name"] == "orders/2");
  std::multiset<std::string> names;
  for (;; page = ask("/api/locks?filter=orders/2&locks=" + page["paging"]["next"].get<std::string>())) {
    CHECK(page["paging"]["skipped"] == names.size());
    for (const json& lock : page["locks"]) names.insert(lock["name"].get<std::string>());
    if (page["paging"]["next"].is_null()) break;
  }
  CHECK(names.size() == 222);
  CHECK(std::set(names.begin(), names.end()).size() == 222);
  const std::string previous = page["paging"]["previous"];
  CHECK(ask("/api/locks?filter=orders/2&locks=" + previous)["paging"]["skipped"] == 100);
}

TEST_CASE_METHOD(Crowded, "a lock's page reaches every holder and waiter") {
  constexpr std::size_t many = 1100;  // More than the loop reads of one list in a turn.
  Client oldest = broker.client({.label = "oldest"});
  const Lock hold = oldest.acquire("table", {.mode = Mode::shared});
  while (claims.size() < many - 1) claims.emplace_back(crowd, "table", AcquireOptions{.mode = Mode::shared});
  for (std::size_t count = 0; count < many; ++count) claims.emplace_back(crowd, "table");
  broker.await_waiters("table", many);
  const json first = ask("/api/lock?name=table")["locks"][0];
  CHECK(first["holders_paging"]["matched"] == many);
  CHECK(first["holders"][0]["label"] == "oldest");
  const std::string next = first["holders_paging"]["next"];
  CHECK(ask("/api/lock?name=table&holders=" + next)["locks"][0]["holders"][0]["place"] == 101);

  Client last = broker.client({.label = "last"});
  const Pending wait(last, "table");
  broker.await_waiters("table", many + 1);
  CHECK(ask("/api/locks?filter=last")["locks"][0]["waiters"][0]["place"] == many + 1);
  CHECK(ask("/api/locks?filter=oldest")["locks"][0]["holders"][0]["place"] == 1);
}

TEST_CASE_METHOD(Crowded, "what a holder waits for is found among any number of its session's waits") {
  const int others = GENERATE(70, 2500);
  Client rival = broker.client();
  const Lock busy = rival.acquire("busy");
  const Lock second = rival.acquire("second");
  const Lock first = crowd.acquire("first", {.owner = "one"});
  for (int count = 0; count < others; ++count) claims.emplace_back(crowd, "busy");
  claims.emplace_back(crowd, "second", AcquireOptions{.owner = "one"});
  for (int count = 0; count < others; ++count) claims.emplace_back(crowd, "busy");
  await_claims();
  CHECK(ask("/api/locks?filter=first")["locks"][0]["holders"][0]["waits_for"] == "second");
}

TEST_CASE_METHOD(Crowded, "a waiter for two permits is told of the second that will be freed") {
  const auto dead_permit = [&](const std::string& timeout, std::size_t holders) {
    const Process holder({program("baton"), "--broker", broker.address(), "--session-timeout", timeout, "run",
                          "--limit", "4", "pool", "--", "sleep", "600"});
    broker.await_holders("pool", holders);
  };
  dead_permit("60s", 1);
  dead_permit("20s", 2);
  dead_permit("40s", 3);
  const Lock living = crowd.acquire("pool", {.limit = 4});
  claims.emplace_back(crowd, "pool", AcquireOptions{.limit = 4, .permits = 2});
  broker.await_waiters("pool", 1);
  json lock;
  REQUIRE(eventually([&] { return (lock = ask("/api/lock?name=pool")["locks"][0])["troubled_count"] == 3; }));
  CHECK(lock["forecast"]["also_awaits"] == "");
  CHECK(lock["forecast"]["ms"] == lock["holders"][2]["ends_ms"]);
}

TEST_CASE_METHOD(Served, "a lock's page refuses a name or a cursor that cannot be one") {
  for (const std::string query :
       {"", "name=a&holders=1", "name=a&waiters=1_2_3_x", "name=a&sleepers=1_2_3_4_5"})
    CHECK(web.get("/api/lock?" + query).status == 400);
  CHECK(web.get("/api/lock?name=" + std::string(1025, 'x')).status == 400);
  for (const std::string query : {"", "name=a&until=-1", "name=a&cursor=x"})
    CHECK(web.get("/api/history?" + query).status == 400);
  std::string longest;
  for (int count = 0; count < 1024; ++count) longest += "%5Cxff";
  CHECK_THAT(web.get("/api/lock?name=" + longest + "&filter=" + longest).body,
             Contains(R"("holder_count":0)"));
}

}  // namespace baton::test
