#include "tests/http/web.h"

namespace baton::test {

TEST_CASE_METHOD(Served, "the dashboard's data has hostile names as text, and no handle") {
  Client client = broker.client({.label = "\r\xc2\x9b"});
  const std::string name = "a\n\"\\\xff\xc3\xa9";
  const DetachedHold hold = client.acquire_detached(name, {.ttl = long_lease, .value = "\x1b"});
  {
    // A wait that ends in the turn in which it began takes no time, and so is not counted as contention.
    Client rival = broker.client();
    const Pending wait(rival, name);
    broker.await_waiters(name, 1);
  }

  const std::string shown = R"("name":"a\\x0a\"\\\\\\xff)"
                            "\xc3\xa9\"";
  CHECK_THAT(web.get("/api/locks").body,
             Contains(shown) && Contains(R"("label":"\\x0d\\xc2\\x9b")") && Contains(R"("value":"\\x1b")"));
  CHECK_THAT(web.get("/api/locks?filter=A%5Cx0a%22%5C%5C%5Cxff").body, Contains(shown));
  CHECK(eventually([&] { return occurrences(web.get("/api/vitals").body, shown) == 1; }));
  for (const char* path : {"/api/locks", "/api/vitals", "/metrics"}) {
    CHECK_THAT(web.get(path).body, !Contains(hold.handle.substr(hold.handle.size() - 16)));
  }
}

TEST_CASE_METHOD(Served, "among many locks and waiters, the list is short and the filter finds one job") {
  Client crowd = broker.client({.session_timeout = long_lease, .label = "crowd"});
  std::vector<Pending> claims;
  claims.reserve(3000);
  for (int index = 0; index < 3000; ++index) claims.emplace_back(crowd, "quiet/" + std::to_string(index));
  for (int index = 0; index < 50; ++index) claims.emplace_back(crowd, "hot");
  broker.await_waiters("hot", 49);
  Client mine = broker.client({.label = "My-Job"});
  const Pending last(mine, "hot");
  broker.await_waiters("hot", 50);

  const std::string all = web.get("/api/locks").body;
  CHECK_THAT(all, Contains(R"("matched":3001)") && Contains(R"("waiter_count":50)") && !Contains("My-Job"));
  CHECK(occurrences(all, R"("name":)") == 100);
  CHECK(occurrences(all, R"("label":)") == 105);
  CHECK(all.find(R"("name":)") == all.find(R"("name":"hot")"));
  CHECK_THAT(web.get("/api/locks?filter=my-job").body,
             Contains(R"("matched":1,"paging")") &&
                 Contains(R"("matches":true,"newest":"","once":"","over":false,"permits":0,"place":50)"));
  CHECK_THAT(web.get("/api/locks?filter=quiet/299").body, Contains(R"("matched":11,"paging")"));
}

TEST_CASE_METHOD(Served, "the dashboard says what a holder waits for, and records the deadlock") {
  Client alice = broker.client({.label = "alice"});
  Client bob = broker.client({.label = "bob"});
  const AcquireOptions as_one = {.owner = "one"};
  const Lock first = alice.acquire("first", as_one);
  const Lock second = bob.acquire("second", as_one);
  const Pending chain(alice, "second", as_one);
  broker.await_waiters("second", 1);
  CHECK_THAT(web.get("/api/locks?filter=first").body, Contains(R"("waits_for":"second")"));

  CHECK(code_of([&] { (void)bob.acquire("first", as_one); }) == ErrorCode::deadlock);
  CHECK_THAT(web.get("/api/vitals").body, Contains(R"("kind":"deadlock","label":"bob","name":"first")"));
  CHECK(web.metric("deadlocks_total") == 1);
}

TEST_CASE_METHOD(Served, "the dashboard follows nested runs, and shows the cycle that they close") {
  Client alice = broker.client();
  Client bob = broker.client();
  const Lock first = alice.acquire("first");
  const Lock second = bob.acquire("second");
  Client under_alice = broker.client({.parent = ParentHold{"first", first.token()}});
  const Pending chain(under_alice, "second");
  broker.await_waiters("second", 1);
  CHECK_THAT(web.get("/api/locks?filter=first").body, Contains(R"("waits_for_nested":"second")"));
  CHECK(broker.inspect("second").waiters.at(0).cycle.empty());

  Client under_bob = broker.client({.parent = ParentHold{"second", second.token()}});
  const Pending closing(under_bob, "first");
  broker.await_waiters("first", 1);
  CHECK_THAT(web.get("/api/locks").body,
             Contains(R"("cycle":["first","second"])") && Contains(R"("cycle":["second","first"])"));
}

TEST_CASE_METHOD(Served, "a nested wait for a permit is a cycle only if every permit leads back to it") {
  Client parent = broker.client();
  Client other = broker.client();
  const AcquireOptions permit = {.limit = 2};
  const Lock mine = parent.acquire("pool", permit);
  const Lock theirs = other.acquire("pool", permit);
  Client child = broker.client({.parent = ParentHold{"pool", mine.token()}});
  const Pending wait(child, "pool", permit);
  broker.await_waiters("pool", 1);
  CHECK(broker.inspect("pool").waiters.at(0).cycle.empty());

  Client other_child = broker.client({.parent = ParentHold{"pool", theirs.token()}});
  const Pending other_wait(other_child, "pool", permit);
  broker.await_waiters("pool", 2);
  CHECK(broker.inspect("pool").waiters.at(0).cycle == std::vector<std::string>{"pool"});
}

TEST_CASE("a broker that keeps no history tells the page so") {
  const Broker broker({.args = {"--history-size", "off"}});
  const Page page = Web(broker.port()).get("/api/history?name=job");
  CHECK(page.status == 503);
  CHECK_THAT(page.body, Contains("--history-size"));
}

TEST_CASE_METHOD(Served, "on a terminal, baton list numbers the queue and leaves out empty columns") {
  Client client = broker.client({.label = "me\x1b"});
  const Lock lock = client.acquire("job");
  const Pending first(client, "job");
  const Pending second(client, "job");
  broker.await_waiters("job", 2);
  const std::string command = "'" + program("baton") + "' list --broker " + broker.address();
  Process terminal({"script", "--quiet", "--command", command, "/dev/null"}, {.keep_input_open = true});
  CHECK(terminal.wait() == 0);
  CHECK_THAT(terminal.out(), Catch::Matchers::Matches(R"(NAME +STATE +MODE +FOR +TOKEN +LABEL\s+)"
                                                      R"(job +holding .* me\\x1b\r\n +1\. waiting .*\r\n)"
                                                      R"( +2\. waiting .*\r\n)"));
}

}  // namespace baton::test
