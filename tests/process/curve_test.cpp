// The client's own CURVE, against libzmq's, with the test as the network between them.
#include <poll.h>
#include <sodium.h>
#include <sys/socket.h>

#include "client/runtime/channel.h"
#include "common/net/sockets.h"
#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

using Verdict = detail::Channel::Verdict;

KeyPair new_key_pair() {
  KeyPair pair;
  REQUIRE(sodium_init() >= 0);
  crypto_box_keypair(pair.public_key.data(), pair.secret_key.data());
  return pair;
}

// It greets each connection with an empty message, as a broker does.
struct CurveServer {
  CurveServer() {
    router.set(zmq::sockopt::curve_server, true);
    router.set(zmq::sockopt::probe_router, true);
    router.set(zmq::sockopt::rcvtimeo, static_cast<int>(patience.count()));
    set_key(router, ZMQ_CURVE_SECRETKEY, key.secret_key);
    router.bind("tcp://" + ports.address());
  }

  KeyPair key = new_key_pair();
  KeyPair client_key = new_key_pair();
  PortBlock ports;
  zmq::context_t context;
  zmq::socket_t router = make_socket(context, zmq::socket_type::router);
};

class Conversation {
 public:
  explicit Conversation(CurveServer& server)
      : channel(server.client_key, server.key.public_key),
        router_(server.router),
        socket_(connect_to(server.ports.port())) {
    const timeval limit{.tv_sec = patience / 1s};
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  }

  void write(std::string_view bytes) const { send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL); }

  // Empty once the server has hung up.
  std::string read(std::size_t count) {
    write(std::exchange(channel.unsent(), {}));
    // The ROUTER greets a new connection only when its own thread looks at it.
    pollfd answer{socket_.get(), POLLIN, 0};
    await("the server", [&] { return (void)router_.get(zmq::sockopt::events), poll(&answer, 1, 1) == 1; });
    std::string bytes(count, '\0');
    bytes.resize(std::max<ssize_t>(recv(socket_.get(), bytes.data(), count, MSG_WAITALL), 0));
    return bytes;
  }

  // A byte at a time, so that every frame is also seen cut off at every length.
  Verdict deliver(std::string_view bytes) {
    Verdict verdict = Verdict::fine;
    for (std::size_t index = 0; index < bytes.size() && verdict == Verdict::fine; ++index) {
      channel.room()[0] = bytes[index];
      verdict = channel.take(1, [this](std::string_view message) { messages.emplace_back(message); });
    }
    return verdict;
  }

  // The greeting, WELCOME, READY and the empty message, with their frames' headers.
  static constexpr std::array<std::size_t, 4> steps{64, 170, 67, 35};

  void open() {
    for (const std::size_t size : steps) REQUIRE(deliver(read(size)) == Verdict::fine);
    REQUIRE(messages == std::vector<std::string>{""});
  }

  detail::Channel channel;
  std::vector<std::string> messages;

 private:
  zmq::socket_t& router_;
  Fd socket_;
};

TEST_CASE_METHOD(CurveServer, "libzmq and the client read each other's encrypted messages") {
  Conversation talk(*this);
  talk.open();
  for (const std::size_t size : {1, 222, 223, 100'000}) {
    const std::string text(size, 'x');
    talk.channel.send(text);
    CHECK_THAT(talk.channel.unsent(), !Contains("xxxx"));
    talk.write(std::exchange(talk.channel.unsent(), {}));
    zmq::message_t route;
    zmq::message_t body;
    REQUIRE((router.recv(route) && router.recv(body)));
    CHECK(body.to_string() == text);
    REQUIRE((router.send(route, zmq::send_flags::sndmore) && router.send(body, zmq::send_flags::none)));
    CHECK(talk.deliver(talk.read(size + 33 + (size + 33 > 255 ? 9 : 2))) == Verdict::fine);
    CHECK(talk.messages.back() == text);
  }
}

TEST_CASE_METHOD(CurveServer, "a change to any byte after the greeting keeps every message from the client") {
  for (std::size_t step = 1; step < Conversation::steps.size(); ++step) {
    for (std::size_t index = 0; index < Conversation::steps.at(step); ++index) {
      CAPTURE(step, index);
      Conversation talk(*this);
      for (std::size_t before = 0; before < step; ++before)
        REQUIRE(talk.deliver(talk.read(Conversation::steps.at(before))) == Verdict::fine);
      std::string bytes = talk.read(Conversation::steps.at(step));
      bytes.at(index) ^= 1;
      // A frame that claims to be longer is only waited for, so give it the byte that it lacks.
      CHECK(talk.deliver(bytes + '\0') == Verdict::broken);
      CHECK(talk.messages.empty());
    }
  }
}

TEST_CASE_METHOD(CurveServer, "the client refuses a message or a handshake that is played again") {
  Conversation first(*this);
  std::vector<std::string> recording;
  for (const std::size_t size : Conversation::steps)
    REQUIRE(first.deliver(recording.emplace_back(first.read(size))) == Verdict::fine);
  CHECK(first.deliver(recording.back()) == Verdict::broken);
  CHECK(first.messages.size() == 1);

  Conversation second(*this);
  CHECK(second.deliver(recording[0] + recording[1]) == Verdict::broken);

  Conversation third(*this);
  third.open();
  recording.back()[17] = 9;  // A higher number, in a box from another connection.
  CHECK(third.deliver(recording.back()) == Verdict::broken);
}

TEST_CASE_METHOD(CurveServer,
                 "libzmq hangs up on a message of the client's that is changed or played again") {
  Conversation talk(*this);
  talk.open();
  talk.channel.send("once");
  std::string bytes = std::exchange(talk.channel.unsent(), {});
  if (GENERATE(true, false)) {
    bytes += bytes;
  } else {
    bytes.back() ^= 1;
  }
  talk.write(bytes);
  CHECK(talk.read(1).empty());
}

}  // namespace
}  // namespace baton::test
