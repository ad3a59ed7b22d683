// A data folder keeps the format of the last release until a client asks for something new.
#include "common/system/random.h"
#include "tests/process/raw_client.h"
#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

std::string format_after_stopping(Broker& broker) {
  CHECK(broker.stop() == 0);
  return run({"sqlite3", broker.data() / "baton.db", "PRAGMA user_version"}).out;
}

// No public option needs the new revision yet, so this speaks the protocol itself.
void hold_detached_with_new_option(const Broker& broker, const std::string& name) {
  RawClient client(broker);
  const Secret secret = random_secret();
  client.send(encode(wire::ClientFrame{wire::Open{1, secret, 1us, 1s}}));
  const auto opened = client.receive<wire::Opened>();
  const wire::Terms terms{
      .name = name, .ttl = 1h, .handle = random_secret(), .revision = wire::Revision::release_0_2};
  const wire::Requests frame{
      opened.epoch, opened.session, secret, 2us, true, 0, 1, {wire::Attach{}, wire::Acquire{2, terms}}};
  REQUIRE(eventually([&] {
    client.send(encode(wire::ClientFrame{frame}));
    return !client.receive<wire::Events>().items.empty();
  }));
}

TEST_CASE("a data folder has format 1 until a new option is used, and then opens whole in format 2") {
  Broker broker;
  (void)broker.client().acquire_detached("old", {.ttl = 1h});
  CHECK(format_after_stopping(broker) == "1\n");

  broker.start();
  hold_detached_with_new_option(broker, "new");
  CHECK(format_after_stopping(broker) == "2\n");

  broker.start();
  CHECK(broker.status().holds == 2);
}

}  // namespace
}  // namespace baton::test
