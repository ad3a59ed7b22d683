#include <sys/socket.h>

#include <random>

#include "common/base/limits.h"
#include "common/wire/codec.h"
#include "tests/process/raw_client.h"
#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

// A broker with a well-behaved holder, who must not notice what others send.
struct Bystander {
  void check_unharmed() {
    CHECK(lock.held());
    CHECK(client.check("a", lock.token()));
    CHECK(broker.client().acquire("b").held());
  }

  Broker broker;
  Client client = broker.client();
  Lock lock = client.acquire("a");
  RawClient raw{broker};
};

TEST_CASE_METHOD(Bystander, "a malformed frame is refused with its cause") {
  const std::string status = encode(wire::Status{1});
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "not msgpack"},
      {"\xc1", "not msgpack"},
      {status.substr(0, status.size() - 1), "not msgpack"},
      {"\xdd\xff\xff\xff\xff", "not msgpack"},  // The header of an array of four billion.
      {status + "x", "follow"},
      {"\x07", "array"},
      {"\x92\x01\x90", "no kind"},
      {"\x92\x01\x91\x63", "kind 99"},
      {"\x92\x01\x92\x04\xa1x", "integer"},
      {"\x92\x01\x94\x04\x01\xc2\x01", "more fields"},
      {std::string(100'000, '\x91') + '\x01', "deeper"},
      // Its end is wrong too, but a refusal does not read that far.
      {"\x92\x01\xdc\xff\xff\x63" + std::string(0xfffd, '\x01') + '\xc1', "kind 99"},
  };
  for (const auto& [bytes, cause] : cases) {
    raw.send(bytes);
    const auto refusal = raw.receive<wire::Refused>();
    CHECK(refusal.code == wire::Code::malformed);
    CHECK_THAT(refusal.text, Contains(cause));
  }
  raw.send(status);
  CHECK(raw.receive<wire::Report>().primary);
  check_unharmed();
}

TEST_CASE_METHOD(Bystander, "a frame of another version is refused with both versions") {
  raw.send("\x92\x63\x92\x04\x01");
  const auto refusal = raw.receive<wire::Refused>();
  CHECK(refusal.code == wire::Code::version);
  CHECK_THAT(refusal.text, Contains("version 99") && Contains("version " + std::to_string(wire::version)));
  check_unharmed();
}

TEST_CASE_METHOD(Bystander, "an oversized frame is refused with the limit") {
  raw.send(encode(wire::Check{1, std::string(limits::frame_bytes, 'n')}));
  CHECK_THAT(raw.receive<wire::Refused>().text, Contains(std::to_string(limits::frame_bytes)));
  check_unharmed();
}

TEST_CASE_METHOD(Bystander, "a message of several parts is refused") {
  raw.send(encode(wire::Status{1}), zmq::send_flags::sndmore);
  raw.send(encode(wire::Status{2}));
  CHECK(raw.receive<wire::Refused>().code == wire::Code::malformed);
  check_unharmed();
}

TEST_CASE_METHOD(Bystander, "the broker checks names and TTLs itself") {
  wire::Requests requests = raw.open_session(long_lease);
  requests.items = {wire::Attach{}, wire::Acquire{1, {""}}, wire::Acquire{2, {std::string(1025, 'n')}},
                    wire::Acquire{3, {"b", -1s}}};
  raw.send(encode(requests));

  std::vector<wire::Event> events;
  while (events.size() < 3) {
    const auto frame = raw.receive<wire::Events>();
    if (frame.first != events.size() + 1) continue;
    events.insert(events.end(), frame.items.begin(), frame.items.end());
  }
  for (const wire::Event& event : events) CHECK(std::get<wire::Denied>(event).code == wire::Code::invalid);
  check_unharmed();
}

TEST_CASE_METHOD(Bystander, "a session's number is of no use without its secret") {
  raw.send(encode(wire::Status{1}));
  const wire::Epoch epoch = raw.receive<wire::Report>().epoch;
  raw.send(encode(wire::Leave{.call = 2, .session = client.connect()}));
  raw.send(encode(wire::Requests{.epoch = epoch, .session = client.connect(), .items = {wire::Release{1}}}));
  CHECK(raw.receive<wire::Refused>().code == wire::Code::unknown_session);
  check_unharmed();
}

TEST_CASE_METHOD(Bystander, "frames with random damage harm nobody") {
  const std::vector<std::string> intact = {
      encode(wire::Check{1, "a", 5}), encode(wire::List{1, "a", false, 3}),
      encode(
          wire::Requests{.stamp = 1s, .first = 1, .items = {wire::Acquire{1, {"a", 1s}}, wire::Attach{}}})};
  std::mt19937 random(1);
  for (wire::Id batch = 1000; batch < 1020; ++batch) {
    for (int sent = 0; sent < 100; ++sent) {
      std::string bytes = intact[random() % intact.size()];
      for (int flips = 0; flips < 2; ++flips) bytes[random() % bytes.size()] = static_cast<char>(random());
      raw.send(bytes);
    }
    raw.send(encode(wire::Status{batch}));
    while (raw.receive<wire::Report>().call != batch) continue;
  }
  check_unharmed();
}

TEST_CASE_METHOD(Bystander, "a peer that does not speak ZeroMQ is turned away, and harms nobody") {
  const Fd browser = connect_to(broker.port());
  const std::string request =
      "GET / HTTP/1.1\r\nHost: localhost\r\nUser-Agent: " + std::string(200, 'x') + "\r\n\r\n";
  REQUIRE(send(browser.get(), request.data(), request.size(), MSG_NOSIGNAL) == std::ssize(request));
  // To libzmq that is a peer of ZMTP 1, which can abort it at shutdown unless it has been turned away.
  std::array<char, 64> answer{};
  while (recv(browser.get(), answer.data(), answer.size(), 0) > 0) continue;
  check_unharmed();
}

}  // namespace
}  // namespace baton::test
