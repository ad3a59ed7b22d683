// Keys on every link, with real processes.
#include "tests/support/keys.h"

#include <sys/stat.h>

#include <future>

#include "common/net/keyed_socket.h"
#include "tests/support/broker.h"
#include "tests/support/catch.h"
#include "tests/support/proxy.h"

namespace baton::test {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

struct KeyedBroker {
  KeyedBroker() { broker.start(); }
  [[nodiscard]] Client client(const std::string& name) const { return keys.client(name, {broker.address()}); }

  [[nodiscard]] Outcome baton(const std::string& key, const std::string& broker_key,
                              std::vector<std::string> words) const {
    words.insert(words.begin(), program("baton"));
    Environment env{{"BATON_BROKER", broker.address()}};
    if (!key.empty())
      env.insert(
          {{"BATON_KEY", keys.file(key, ".key")}, {"BATON_BROKER_KEY", keys.file(broker_key, ".pub")}});
    return run(words, {.env = env});
  }

  Keys keys;
  std::string staff =
      keys.entry("admin", "admin") + keys.entry("reader", "reader", "a/") + keys.entry("peer", "broker");
  KeyedDaemon broker{keys, "broker", staff + keys.entry("ann", "user", "a/") + keys.entry("bob", "user")};
};

bool is_denied(const std::function<void()>& call) {
  try {
    call();
    return false;
  } catch (const Error& error) {
    return error.code() == ErrorCode::not_permitted;
  }
}

}  // namespace

TEST_CASE("keygen keeps the secret from others, and replaces no file") {
  const TempDir folder;
  const Outcome made = run({program("baton"), "keygen"}, {.directory = folder.path()});
  CHECK(made.out == read_file(folder / "baton.pub"));
  CHECK(std::filesystem::status(folder / "baton.key").permissions() == std::filesystem::perms(0600));
  const std::string secret = read_file(folder / "baton.key");
  CHECK(run({program("baton"), "keygen"}, {.directory = folder.path()}).code == 64);
  CHECK(read_file(folder / "baton.key") == secret);

  write_file(folder / "saved.pub", "\xEF\xBB\xBF " + made.out.substr(0, made.out.size() - 1) + "\r\n");
  CHECK(read_public_key("saved.pub", folder.path()) == read_key_pair(secret).public_key);
  CHECK_THROWS_WITH(read_public_key(secret), Contains("is a secret key") && !Contains(secret.substr(13, 20)));
  CHECK_THROWS_WITH(read_key_pair(secret.substr(0, 70)),
                    Contains("is not a key") && !Contains(secret.substr(13, 20)));
  chmod((folder / "baton.key").c_str(), 0644);
  CHECK_THROWS_WITH(read_key_pair("baton.key", folder.path()), Contains("chmod 600"));
}

TEST_CASE_METHOD(KeyedBroker, "a missing, unknown or wrong key is named, and never hangs") {
  CHECK(baton("ann", "broker", {"run", "a/1", "--", "true"}).code == 0);
  for (const char* key : {"", "stranger", "peer"}) {
    for (const std::vector<std::string>& words :
         {std::vector<std::string>{"run", "a/1", "--", "true"}, {"status"}, {"watch", "a/1"}}) {
      const Outcome refused = baton(key, "broker", words);
      CHECK(refused.code == 77);
      CHECK_THAT(refused.err, Contains("key"));
    }
  }
  broker.await_log("refused baton-public-");
  const Outcome wrong = baton("ann", "stranger", {"--connect-timeout", "1s", "list"});
  CHECK(wrong.code == 69);
  CHECK_THAT(wrong.err, Contains("Keys are the likely cause"));
  const Broker open;
  CHECK_THAT(baton("ann", "broker", {"--connect-timeout", "1s", "--broker", open.address(), "list"}).err,
             Contains("Keys are the likely cause"));
}

TEST_CASE_METHOD(KeyedBroker, "the last of many broker keys is reached over a slow link") {
  Proxy link(broker.port());
  link.slow_down(10ms);  // So that trying them all outlasts the 1.5 s after which a silent link is made anew.
  ClientOptions options{.brokers = {link.address()}, .connect_timeout = 30s, .key = keys.file("ann", ".key")};
  options.broker_keys.assign(40, keys.file("stranger", ".pub"));
  options.broker_keys.push_back(keys.file("broker", ".pub"));
  CHECK(Client(options).acquire("a/1").token() != 0);
}

TEST_CASE_METHOD(KeyedBroker, "a key can use only its role and its prefixes") {
  Client ann = client("ann");
  Client reader = client("reader");
  Client admin = client("admin");
  const Lock own = ann.acquire("a/1");
  const Lock other = admin.acquire("b/1");
  CHECK(is_denied([&] { (void)ann.acquire("b/2"); }));
  CHECK(is_denied([&] { (void)ann.acquire_all({"a/2", "b/2"}); }));
  CHECK(is_denied([&] { (void)ann.check("b/1", other.token()); }));
  CHECK(is_denied([&] { (void)ann.evict("a/1"); }));
  CHECK(is_denied([&] { (void)ann.switchover(); }));
  CHECK(is_denied([&] { (void)ann.force_promote(); }));
  CHECK(is_denied([&] { (void)reader.try_acquire("a/2"); }));
  CHECK(is_denied([&] { (void)reader.watch("b/1").next(); }));
  CHECK(reader.check("a/1", own.token()));
  CHECK(reader.list().size() == 1);
  CHECK(reader.inspect("b/1").holders.empty());
  CHECK(admin.list().size() == 2);
  CHECK(admin.evict("a/1") == 1);
  CHECK(baton("reader", "broker", {"run", "a/1", "--", "true"}).code == 77);
}

TEST_CASE_METHOD(KeyedBroker, "a handle works only with the key that got it, and is never logged") {
  const DetachedHold hold = client("ann").acquire_detached("a/1", {.ttl = 1min});
  broker.kill();
  broker.start();
  CHECK(baton("bob", "broker", {"renew", hold.handle}).code == 76);
  CHECK(baton("admin", "broker", {"release", hold.handle}).code == 76);
  const std::string shown = baton("admin", "broker", {"list", "--json"}).out + broker.log();
  CHECK_THAT(shown, Contains("a/1") && !Contains(hold.handle.substr(hold.handle.size() - 16)) &&
                        !Contains("baton-secret"));
  CHECK(baton("ann", "broker", {"renew", hold.handle}).code == 0);
  CHECK(baton("ann", "broker", {"release", hold.handle}).code == 0);
}

TEST_CASE_METHOD(KeyedBroker, "SIGHUP admits a new key, evicts a removed one, and survives a bad file") {
  Client ann = client("ann");
  Client bob = client("bob");
  const Lock kept = bob.acquire("a/kept");
  std::optional<Lock> doomed = ann.acquire("a/1");
  auto waiting =
      std::async(std::launch::async, [&] { return is_denied([&] { (void)ann.acquire("a/kept"); }); });
  await("the wait", [&] { return bob.inspect("a/kept").waiters.size() == 1; });

  broker.reload("[[keys]\n", "the keys stay as they were");
  CHECK(client("ann").acquire("a/2").held());
  broker.reload(staff + keys.entry("bob", "admin") + keys.entry("cat", "user"));
  await("the eviction", [&] { return !doomed->held(); });
  CHECK(waiting.get());
  doomed.reset();
  CHECK(client("cat").acquire("a/1", {.timeout = 2s}).held());
  CHECK(is_denied([&] { (void)ann.list(); }));
  CHECK(is_denied([&] { (void)client("ann").list(); }));
  CHECK(kept.held());

  broker.reload(staff + keys.entry("bob", "admin", "b/"));
  await("the narrowed key's eviction", [&] { return !kept.held(); });
  CHECK(bob.acquire("b/1").held());
}

TEST_CASE("a pair and its witness, each with its own key, fail over and keep strangers off the mirror") {
  const Keys keys;
  const std::string members = keys.entry("one", "broker") + keys.entry("two", "broker");
  const std::string others = keys.entry("witness", "broker") + keys.entry("ann", "user");
  KeyedDaemon witness(keys, "witness", members, true);
  KeyedDaemon one(keys, "one", members + others + keys.entry("retired", "broker"));
  KeyedDaemon two(keys, "two", members + others);
  one.flags = {"--peer", two.address(), "--arbiter", "witness://" + witness.address()};
  two.flags = {"--peer", one.address(), "--arbiter", "witness://" + witness.address()};
  for (KeyedDaemon* daemon : {&witness, &one, &two}) daemon->start();
  Client ann = keys.client("ann", {one.address(), two.address()}, {"one", "two"});
  std::vector<BrokerStatus> status;
  const auto is_in_sync = [&] { return status = ann.status(), status[0].in_sync || status[1].in_sync; };
  await("the standby", is_in_sync);
  const Lock lock = ann.acquire("a");

  zmq::context_t context;
  const auto subscribe = [&](const std::string& name) {
    return KeyedSocket(
        context, zmq::socket_type::sub, Address::parse("127.0.0.1:" + std::to_string(one.port(1))),
        Credentials{read_key_pair(keys.file(name, ".key")), {read_public_key(keys.file("one", ".pub"))}});
  };
  const auto is_refused = [](KeyedSocket& socket) {
    return eventually([&] { return socket.review(), socket.trouble() == KeyedSocket::Trouble::refused; });
  };
  KeyedSocket spy = subscribe("ann");
  CHECK(is_refused(spy));
  KeyedSocket retired = subscribe("retired");
  zmq::message_t beat;
  await("a beat", [&] { return try_receive(retired.socket(), beat); });
  one.reload(members + others);
  CHECK(is_refused(retired));

  await("the standby", is_in_sync);
  (status[0].role == Role::primary ? one : two).kill();
  CHECK(ann.acquire("b").token() > lock.token());
  CHECK(ann.check("a", lock.token()));
}

TEST_CASE("a witness serves only the groups that a key is given") {
  const Keys keys;
  KeyedDaemon witness(keys, "witness", keys.entry("broker", "broker", "ours"), true);
  KeyedDaemon broker(keys, "broker", keys.entry("witness", "broker"));
  const PortBlock absent;
  broker.flags = {"--peer", absent.address(), "--arbiter", "witness://" + witness.address() + "/theirs"};
  witness.start();
  broker.start();
  broker.await_log("do not give this broker's key the group 'theirs'");
  witness.kill();
  witness.configure("");
  witness.start();
  broker.await_log("it refuses this broker's key");
  CHECK(witness.times_logged("epoch") == 0);
}

TEST_CASE("a majority needs its key at most of the brokers") {
  const Keys keys;
  KeyedDaemon first(keys, "one", keys.entry("ann", "user") + keys.entry("bob", "user"));
  KeyedDaemon second(keys, "two", keys.entry("ann", "user"));
  KeyedDaemon third(keys, "two", keys.entry("ann", "user"));
  ClientOptions options{.key = keys.file("ann", ".key"),
                        .broker_keys = {keys.file("one", ".pub"), keys.file("two", ".pub")}};
  for (KeyedDaemon* daemon : {&first, &second, &third}) {
    daemon->start();
    options.majority.push_back(daemon->address());
  }
  CHECK(Client(options).acquire("a").held());
  options.key = keys.file("bob", ".key");
  CHECK(is_denied([&] { (void)Client(options).acquire("a"); }));
}

}  // namespace baton::test
