// The limits, access rules and paging of what jobs need. tests/scenarios/jobs has how they behave.
#include "client/core/context.h"
#include "common/wire/codec.h"
#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

client::ClaimSpec job_on(const std::string& name, const wire::JobTerms& job) {
  return {{.name = name, .revision = wire::Revision::release_0_2, .job = job}};
}

client::ClaimSpec once_on(const std::string& name, const std::string& key) {
  return job_on(name, {.once_key = key, .remember = 1min});
}

void succeed(FakeClient& client, const std::string& name, const std::string& key) {
  const Id hold = client.hold(once_on(name, key));
  REQUIRE_FALSE(client.error_of(client.core().mark_done(hold)));
  client.release(hold);
}

std::optional<ErrorCode> define(FakeClient& client, const std::string& name,
                                const wire::Definition& definition) {
  return client.error_of(client.group().request(wire::Define{name, 0, definition}));
}

wire::Listing page_of(FakeClient& client, const auto& query) {
  return std::get<wire::Listing>(client.await(client.group().query(query)).replies.at(0));
}

std::string problem_with(const client::ClaimSpec& spec) {
  return problem_with_terms(spec.terms, spec.also).value_or("");
}

}  // namespace

TEST_CASE("a plain lock pays for nothing that jobs need") {
  CHECK(sizeof(broker::Claim) <= 120);
  CHECK(sizeof(broker::Entry) <= 72);
  const wire::ClientFrame frame = wire::Requests{.items = {wire::Acquire{1, {"a"}}}};
  const auto decoded = std::get<wire::Requests>(decode_client_frame(encode(frame)));
  CHECK_FALSE(std::get<wire::Acquire>(decoded.items.at(0)).terms.job);
}

TEST_CASE("terms that make no sense together are refused with the reason") {
  const auto changed = [](client::ClaimSpec spec, const std::function<void(client::ClaimSpec&)>& change) {
    change(spec);
    return problem_with(spec);
  };
  using Catch::Contains;
  const client::ClaimSpec once = once_on("a", "key");
  CHECK(problem_with(once).empty());
  CHECK_THAT(changed(once, [](auto& spec) { spec.terms.shared = true; }), Contains("exclusive"));
  CHECK_THAT(changed(once, [](auto& spec) { spec.terms.limit = 2; }), Contains("exclusive"));
  CHECK_THAT(changed(once, [](auto& spec) { spec.also = {"b"}; }), Contains("one name"));
  CHECK_THAT(changed(once, [](auto& spec) { spec.terms.revision = {}; }), Contains("revision"));
  CHECK_THAT(problem_with(once_on("a", std::string(257, 'k'))), Contains("256 bytes"));
  CHECK_THAT(problem_with(job_on("a", {.remember = 1s})), Contains("runs once"));
  CHECK_THAT(problem_with(job_on("a", {.priority = -101})), Contains("-100 to 100"));
  CHECK_THAT(problem_with(job_on("a", {.permits = 1025})), Contains("1024 permits"));
  CHECK_THAT(problem_with(job_on("a", {.rate = {0, 1s}})), Contains("from 1 to"));
  CHECK_THAT(problem_with(job_on("a", {.permits = 1, .is_throttle = true})), Contains("holds nothing"));
  CHECK_THAT(changed(job_on("a", {.permits = 1}), [](auto& spec) { spec.terms.shared = true; }),
             Contains("either shared"));
  CHECK_THAT(*problem_with_definition({.limit = 2, .items = {"a", "a"}}), Contains("twice"));
  CHECK_THAT(*problem_with_definition({.limit = 1, .items = {"a,b"}}), Contains("comma"));
}

TEST_CASE("at the limit of what is remembered, a new key is refused before it runs, and none is dropped") {
  World world;
  world.broker.config.limits.remembered = 2;
  world.restart_broker();
  FakeClient& client = world.add_client();
  succeed(client, "job", "one");
  succeed(client, "job", "two");
  CHECK(client.error_of(client.ask(once_on("job", "three"))) == ErrorCode::limit_exceeded);
  CHECK(client.error_of(client.ask(job_on("api", {.rate = {5, 1h}}))) == ErrorCode::limit_exceeded);
  CHECK(client.error_of(client.ask(once_on("job", "one"))) == ErrorCode::already_done);
  client.hold(job_on("api", {.rate = {5, 1s}}));

  world.run_for(61s);
  CHECK(world.broker.disk.ledger.facts.empty());
  succeed(client, "job", "three");
}

TEST_CASE("one key cannot use up what the others may have remembered, even across a restart") {
  World world;
  FakeClient& greedy = world.add_client();
  FakeClient& modest = world.add_client();
  greedy.access = {.name = "greedy", .role = broker::Role::user, .limits = {.remembered = 1}};
  modest.access = {.name = "modest", .role = broker::Role::user, .limits = {.remembered = 1}};
  succeed(greedy, "job", "one");
  world.restart_broker();
  CHECK(greedy.error_of(greedy.ask(once_on("job", "two"))) == ErrorCode::limit_exceeded);
  succeed(modest, "job", "two");
}

TEST_CASE("each permit counts towards the limit on holds, and definitions have a limit of their own") {
  World world;
  world.broker.config.limits.claims_per_session = 10;
  world.broker.config.limits.definitions = 1;
  world.restart_broker();
  FakeClient& client = world.add_client();
  CHECK_FALSE(define(client, "pool", {.limit = 100}));
  CHECK_FALSE(define(client, "pool", {.limit = 200}));
  CHECK(define(client, "other", {.limit = 1}) == ErrorCode::limit_exceeded);

  const Id eight = client.hold(job_on("pool", {.permits = 8}));
  CHECK(client.error_of(client.ask(job_on("pool", {.permits = 3}))) == ErrorCode::limit_exceeded);
  client.release(eight);
  client.hold(job_on("pool", {.permits = 10}));
}

TEST_CASE("only an admin defines, a key sees only its own definitions, and only the same key adopts") {
  World world;
  FakeClient& admin = world.add_client();
  FakeClient& user = world.add_client();
  FakeClient& colleague = world.add_client();
  admin.access = {"admin", broker::Role::admin, {"team/", "other/"}};
  user.access = colleague.access = {"user", broker::Role::user, {"team/"}};
  CHECK(define(user, "team/pool", {.limit = 2}) == ErrorCode::not_permitted);
  CHECK(define(admin, "third/pool", {.limit = 2}) == ErrorCode::not_permitted);
  CHECK_FALSE(define(admin, "team/pool", {.limit = 2}));
  CHECK_FALSE(define(admin, "other/pool", {.limit = 2}));
  CHECK(page_of(admin, wire::ListDefinitions{}).locks.size() == 2);
  CHECK(page_of(user, wire::ListDefinitions{}).locks.size() == 1);
  CHECK(page_of(user, wire::List{.prefix = "other/pool", .exact = true}).locks.empty());

  client::ClaimSpec adoption = job_on("", {.adopts = true});
  adoption.terms.handle = user.await(user.ask({.terms = {"team/job", 1min}, .detached = true})).handle;
  CHECK(admin.error_of(admin.ask(adoption)) == ErrorCode::lost);
  CHECK_FALSE(colleague.error_of(colleague.ask(adoption)));
}

TEST_CASE("a standby that joins late gets every fact, and definitions are listed in pages") {
  World world({.brokers = 2});
  FakeBroker& primary = world.primary();
  FakeBroker& standby = world.standby();
  FakeClient& client = world.add_client();
  REQUIRE_FALSE(define(client, "first", {.limit = 1}));
  world.wipe(standby);
  constexpr std::size_t count = 2100;
  Id last = 0;
  for (std::size_t index = 1; index < count; ++index)
    last = client.group().request(wire::Define{std::to_string(index), 0, {.limit = 1}});
  REQUIRE_FALSE(client.error_of(last));

  world.start(standby);
  world.await_all_in_sync();
  world.crash(primary);
  std::set<std::string> names;
  wire::ListDefinitions query;
  for (std::uint64_t more = 1; more != 0; query.after = *names.rbegin()) {
    const wire::Listing page = page_of(client, query);
    REQUIRE(page.locks.size() <= 1000);
    for (const wire::LockRow& row : page.locks) names.insert(row.name);
    more = page.cursor;
  }
  CHECK(names.size() == count);
}

TEST_CASE("a long queue of mixed priorities is listed whole, and in its order") {
  World world;
  FakeClient& client = world.add_client();
  client.hold(job_on("a", {.priority = 1}));
  constexpr int count = 2500;
  for (int index = 0; index < count; ++index)
    client.ask(job_on("a", {.priority = index % 2 == 0 ? -100 : 100}));
  world.run_for(100ms);

  std::vector<int> priorities;
  wire::List query{.prefix = "a", .exact = true};
  do {
    const wire::LockRow row = page_of(client, query).locks.at(0);
    for (const wire::ClaimRow& claim : row.claims) {
      if (claim.token == 0) priorities.push_back(claim.job->terms.priority);
    }
    query.cursor = row.more;
  } while (query.cursor != 0);
  CHECK(priorities.size() == count);
  CHECK(std::ranges::is_sorted(priorities, std::greater()));
}

TEST_CASE("a hold that was never told of a slot gets one after the recovery, which no listed hold has") {
  World world;
  FakeClient& old = world.add_client();
  FakeClient& current = world.add_client();
  old.sees_revision = wire::Revision::release_0_1;  // So it lists no slots.
  const client::ClaimSpec permit{{.name = "pool", .limit = 3}};
  current.hold(permit);
  old.hold(permit);
  current.latency = 50ms;
  world.restart_broker();
  const Id third = current.hold(permit);

  std::multiset<std::string> slots;
  const wire::Listing page = page_of(current, wire::List{.prefix = "pool", .exact = true});
  for (const wire::ClaimRow& row : page.locks.at(0).claims)
    slots.insert(row.job->slots.begin(), row.job->slots.end());
  CHECK(slots == std::multiset<std::string>{"0", "1", "2"});
  CHECK(current.core().find_hold(third)->slots == wire::Slots{"2"});
  CHECK(world.broker.disk.ledger.group.revision == wire::Revision::release_0_1);
}

TEST_CASE("a detachment that the broker refuses leaves the hold as it was") {
  World world;
  world.broker.config.limits.ttl = 1s;
  world.restart_broker();
  FakeClient& client = world.add_client();
  const Id hold = client.hold("a");
  CHECK(client.error_of(client.core().detach(hold, 2s)) == ErrorCode::limit_exceeded);
  world.run_for(1min);
  CHECK(client.holds(hold));
}

TEST_CASE("a shorter renewal that is waiting for a failed disk still counts") {
  World world;
  FakeClient& client = world.add_client();
  const Id hold = client.hold({{.name = "a", .ttl = 1h, .min_hold = 1ms}});
  world.broker.disk_full = true;
  CHECK(client.error_of(client.core().renew(hold, 1s)) == ErrorCode::storage);
  CHECK(client.core().remaining(hold) < 1s);
}

TEST_CASE("removing a definition is a success even if only the answer to a repeat arrives") {
  World world;
  FakeClient& client = world.add_client();
  REQUIRE_FALSE(define(client, "pool", {.limit = 1}));
  client.on_receive = [](const auto&) { return false; };
  const Id removal = client.group().request(wire::Define{"pool", 0, {}});
  world.run_for(100ms);
  world.restart_broker();
  client.on_receive = [](const auto&) { return true; };
  CHECK(client.await(removal).count == 1);
  CHECK(client.await(client.group().request(wire::Define{"pool", 0, {}})).count == 0);
}

}  // namespace baton::test
