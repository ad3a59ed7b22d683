// Each limit refuses by name, and a client that misbehaves leaves the others alone.
#include "common/base/limits.h"

#include <sys/resource.h>

#include "common/system/random.h"
#include "tests/process/cli.h"
#include "tests/process/raw_client.h"
#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

TEST_CASE("each limit refuses with the name of its setting, and frees its room again") {
  const std::string scope = GENERATE("", "-per-session");
  const Broker broker({.args = {"--max-holds-and-waits" + scope, "2", "--max-watches" + scope, "1",
                                "--max-ttl", "1m", "--max-sessions", "2"}});
  Client client = broker.client();
  Lock first = client.acquire("a", {.ttl = 1min});
  CHECK_THROWS_WITH(client.acquire_all({"b", "c"}), Catch::EndsWith("--max-holds-and-waits" + scope));
  CHECK_THROWS_WITH(client.acquire("b", {.ttl = 61s}), Contains("--max-ttl"));
  CHECK_THROWS_WITH(client.acquire("b", {.min_hold = 61s}), Contains("--max-ttl"));
  CHECK_THROWS_WITH(first.renew(61s), Contains("--max-ttl"));
  CHECK(first.held());
  first.release();
  CHECK(client.acquire_all({"b", "c"}).size() == 2);
  {
    Watch watch = client.watch("a");
    CHECK(watch.next());
    CHECK_THROWS_WITH(client.watch("b").next(), Catch::EndsWith("--max-watches" + scope));
  }
  CHECK(client.watch("b").next());

  Client second = broker.client();
  (void)second.connect();
  CHECK_THROWS_WITH(broker.client().connect(), Contains("--max-sessions "));
}

TEST_CASE("a restart with lower limits keeps every session and hold") {
  const TempDir folder;
  write_file(folder / "config", "");
  Broker broker({.args = {"--config", folder / "config"}});
  std::vector<Client> clients;
  std::vector<Lock> locks;
  for (const std::string name : {"a", "b"}) {
    Client& client = clients.emplace_back(broker.client({.session_timeout = long_lease}));
    for (const char* part : {"1", "2"}) locks.push_back(client.acquire(name + part, {.ttl = 1h}));
  }
  write_file(folder / "config",
             "max_sessions = 1\nmax_holds_and_waits = 1\nmax_holds_and_waits_per_session = 1\n"
             "max_ttl = 1\nmax_session_timeout = 10");
  broker.restart();
  for (const Lock& lock : locks) CHECK((clients[0].check(lock.name(), lock.token()) && lock.held()));
  CHECK_THROWS_WITH(clients[0].acquire("c"), Contains("--max-holds-and-waits"));
}

TEST_CASE("the fullest frame of the library fits the lowest limit on a message") {
  const std::string name(limits::name_bytes, 'n');
  const Duration age(std::int64_t{1} << 56);
  const wire::Terms terms{name,       age,  age,        random_secret(),
                          UINT64_MAX, true, UINT32_MAX, std::string(limits::value_bytes, 'v')};
  wire::Requests frame{
      {UINT64_MAX, UINT64_MAX}, UINT64_MAX, random_secret(), age, true, UINT64_MAX, UINT64_MAX};
  frame.items.assign(limits::items_per_frame - 1, wire::Sleep{UINT64_MAX, terms, UINT64_MAX, name});
  frame.items.emplace_back(
      wire::ListWait{UINT64_MAX, terms, true, age, UINT64_MAX, {limits::names_at_once - 1, name}});
  CHECK(encode(frame).size() <= limits::frame_bytes);
  CHECK_NOTHROW(decode_client_frame(encode(frame)));
}

// A broker that can take only so much more memory, a holder, and a client that will misbehave.
struct UnderMemoryCap {
  UnderMemoryCap() {
    if (BATON_SANITIZED) return;  // Their shadow memory would count.
    const pid_t pid = broker.process().pid();
    const std::string status = read_file("/proc/" + std::to_string(pid) + "/status");
    const rlim_t cap = (std::stoul(status.substr(status.find("VmData:") + 7)) << 10) + (128 << 20);
    const rlimit limit{cap, cap};
    REQUIRE(prlimit(pid, RLIMIT_DATA, &limit, nullptr) == 0);
  }

  void open() {
    raw.send(encode(wire::Open{.call = 1, .secret = secret, .stamp = 1us, .timeout = long_lease}));
    opened = raw.receive<wire::Opened>();
  }

  // It never acknowledges an event.
  void request(const std::vector<wire::Request>& items) {
    raw.send(encode(wire::Requests{opened.epoch, opened.session, secret, 2us, false, 0, sent + 1, items}));
    sent += items.size();
  }

  void check_others_are_served() {
    CHECK(client.acquire("other", {.timeout = patience}).held());
    CHECK((client.check("a", lock.token()) && lock.held()));
  }

  // Returns once the broker has read all that it sent.
  void finish() {
    raw.send(
        encode(wire::Open{.call = 9, .secret = random_secret(), .timeout = long_lease, .label = "the end"}));
    CHECK(eventually([&] { return contains(broker.log(), "(the end) opened"); }));
    check_others_are_served();
  }

  Broker broker{{.args = {"--log-level", "debug", "--max-holds-and-waits-per-session", "5000"}}};
  Client client = broker.client();
  Lock lock = client.acquire("a");
  RawClient raw{broker, 2};
  Secret secret = random_secret();
  wire::Opened opened;
  std::uint64_t sent = 0;
  std::string long_text = std::string(1000, 'x');
};

TEST_CASE_METHOD(UnderMemoryCap, "a flood of frames that are large, or large once read, harms nobody") {
  // A million empty names, half a million requests, and a frame that is too large.
  const std::string head = std::string("\x92\x01\x99\x01\x90\x00\xa0\x00\xc2\x00\x00", 11);
  std::string attaches = head + std::string("\xdd\x00\x07\x00\x00", 5);
  for (int i = 0; i < 0x70000; ++i) attaches += "\x91\x0a";
  const std::string names =
      head + std::string("\x91\x95\x01\x01\x90\xc2\xdd\x00\x0f\x00\x00", 11) + std::string(0xf0000, '\xa0');
  for (const std::string& frame : {attaches, names, std::string(2'000'000, 'x')}) {
    raw.send(frame);
    CHECK_THAT(raw.receive<wire::Refused>().text,
               Contains(frame[0] == 'x' ? "--max-message-bytes" : "too many items"));
  }
  for (int round = 0; round < volume(100); ++round) {
    for (const std::string& frame : {attaches, names}) raw.send(frame);
    if (round % 20 == 0) check_others_are_served();
  }
  finish();
}

TEST_CASE_METHOD(UnderMemoryCap, "a flood of holds, or of waits that are only listed, harms nobody") {
  const bool attached = GENERATE(true, false);
  open();
  if (attached) request({wire::Attach{}});
  for (int round = 0; round < volume(400); ++round) {
    std::vector<wire::Request> items;
    for (wire::Id id = sent + 1; items.size() < limits::items_per_frame; ++id) {
      const wire::Terms terms{.name = long_text + std::to_string(id), .value = long_text};
      attached ? items.emplace_back(wire::Acquire{id, terms}) : items.emplace_back(wire::ListWait{id, terms});
    }
    request(items);
    if (round % 50 == 0) check_others_are_served();
  }
  finish();
  CHECK(eventually([&] { return broker.status().holds == (attached ? 5001 : 1); }));
}

TEST_CASE("a flood of queries that are slow to answer gets only its share of each turn") {
  const Broker broker({.args = {"--max-queued-bytes", "64MiB"}});
  RawClient raw(broker);
  const Secret secret = random_secret();
  raw.send(encode(wire::Open{.call = 1, .secret = secret, .stamp = 1us, .timeout = long_lease}));
  const auto opened = raw.receive<wire::Opened>();
  wire::Requests frame{opened.epoch, opened.session, secret, 2us, false, 0, 1, {wire::Attach{}}};
  while (std::cmp_less(frame.first, volume(100'000))) {
    while (frame.items.size() < limits::items_per_frame)
      frame.items.emplace_back(
          wire::Acquire{frame.first + frame.items.size(), {.name = "a", .shared = true}});
    raw.send(encode(frame));
    frame.first += std::exchange(frame.items, {}).size();
  }

  constexpr wire::Id checks = 500;
  for (wire::Id call = 1; call <= checks; ++call) raw.send(encode(wire::Check{call, "a", 1}));
  Client other = broker.client();
  CHECK(other.acquire("b").held());
  // The first to be skipped shows that a turn was cut short. The last is repeated, as a client would.
  wire::Id answered = 0;
  while (raw.receive<wire::Answer>().call == ++answered && answered < checks)
    raw.send(encode(wire::Check{checks, "a", 1}));
  CHECK(answered < checks);
  CHECK(std::cmp_greater_equal(other.status().at(0).holds, volume(100'000)));
}

TEST_CASE_METHOD(UnderMemoryCap, "one connection cannot take all the sessions") {
  for (int count = 0; count < 64; ++count) {
    secret = random_secret();
    open();
  }
  raw.send(encode(wire::Open{.call = 2, .secret = random_secret(), .timeout = long_lease}));
  CHECK_THAT(raw.receive<wire::Refused>().text, Contains("--max-sessions-per-connection"));
  CHECK(broker.client().acquire("b").held());
}

TEST_CASE_METHOD(UnderMemoryCap, "a client that never reads its listings or its events harms nobody") {
  std::vector<Lock> readers;
  readers.reserve(1000);
  for (std::uint64_t i = 0; i < 1000; ++i)
    readers.push_back(client.acquire(i < 64 ? "watched" : long_text + std::to_string(i),
                                     {.mode = Mode::shared, .value = long_text, .owner = std::to_string(i)}));
  open();
  SECTION("listings of 2 MB each") {
    for (wire::Id call = 1; call <= 1000; ++call) {
      raw.send(encode(wire::List{call}));
      if (call % 5 == 0) (void)client.check("a", lock.token());  // Each turn answers only a few.
    }
    CHECK(eventually([&] { return contains(broker.log(), "not reading"); }));
  }
  SECTION("events of 70 kB each") {
    request({wire::Attach{}});
    while (sent < 4000) request({wire::Watch{sent, "watched"}});
  }
  SECTION("refusals") {
    request({wire::Attach{}});
    while (sent < 100'000) request({limits::items_per_frame, wire::Acquire{}});
    CHECK(eventually([&] { return contains(broker.log(), "its requests wait"); }));
  }
  finish();
  CHECK(client.list("").size() == 1000 - 64 + 2);
}

TEST_CASE("connections past the limit on open files are closed, and the others are served") {
  const TempDir folder;
  const Broker broker(
      {.listen = GENERATE(true, false) ? "" : "ipc://" + (folder / "socket").string(), .start = false});
  std::vector<std::string> command = broker.command();
  command.insert(command.begin(), {"sh", "-c", R"(ulimit -n 128 && exec "$@")", "sh"});
  Process process(command);
  Client client = broker.client({.connect_timeout = patience});
  const Lock lock = client.acquire("a");
  {
    zmq::context_t context;
    std::vector<zmq::socket_t> idle;
    for (int count = 0; count < 150; ++count) {
      zmq::socket_t& socket = idle.emplace_back(context, zmq::socket_type::dealer);
      socket.connect((broker.address().starts_with("ipc") ? "" : "tcp://") + broker.address());
    }
    REQUIRE(eventually([&] { return contains(process.err(), "open files") || !process.running(); }));
    client.release_detached(client.acquire_detached("stored", {.ttl = long_lease}).handle);
    CHECK((client.check("a", lock.token()) && lock.held()));
  }
  CHECK(broker.client().acquire("b").held());
}

}  // namespace
}  // namespace baton::test
