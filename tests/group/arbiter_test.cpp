// What every Arbiter promises, against the real servers.
#include "broker/arbiter/arbiter.h"

#include <csignal>

#include "tests/group/scene.h"

namespace baton::test {
namespace {

using broker::Arbiter;
using broker::ArbiterError;
using broker::ArbiterSettings;
using broker::Roster;

// The ids need all 64 bits.
Roster roster(std::uint64_t version, broker::BrokerId primary = 1) {
  return {{~0ULL, 7}, version, primary, {5, ~0ULL - 1}};
}

std::unique_ptr<Arbiter> arbiter_at(const std::string& url, ArbiterSettings settings = {}) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // As batond does.
  settings.parse(url);
  return broker::make_arbiter(settings);
}

// A busy machine can make any one call time out, and the contract allows a repeat.
Roster answer_to(const std::function<Roster()>& call) {
  Roster answer;
  std::string failure;
  const bool answered = eventually([&] {
    try {
      answer = call();
      return true;
    } catch (const ArbiterError& error) {
      failure = error.what();
      return false;
    }
  });
  if (!answered) throw std::runtime_error(failure);
  return answer;
}

Roster record_in(Arbiter& arbiter) {
  return answer_to([&] { return arbiter.read(); });
}

Roster swap_in(Arbiter& arbiter, const Roster& expected, const Roster& next) {
  return answer_to([&] { return arbiter.swap(expected, next); });
}

ArbiterSettings tls_files(const std::string& ca, const std::string& certificate, const std::string& key) {
  return {.ca = ca, .certificate = certificate, .key = key};
}

TEST_CASE("an arbiter swaps only the record that was expected") {
  const auto server = start_arbiter(each_arbiter());
  const auto arbiter = arbiter_at(server->url("a"));
  CHECK(record_in(*arbiter) == Roster{});
  CHECK(swap_in(*arbiter, roster(1), roster(2)) == Roster{});
  CHECK(swap_in(*arbiter, {}, roster(1)) == roster(1));
  CHECK(swap_in(*arbiter, roster(1), roster(2)) == roster(2));

  CHECK(swap_in(*arbiter, {}, roster(3)) == roster(2));
  CHECK(swap_in(*arbiter, roster(1), roster(3)) == roster(2));
  CHECK(swap_in(*arbiter, roster(2, 9), roster(3)) == roster(2));
  CHECK(record_in(*arbiter_at(server->url("a"))) == roster(2));
}

TEST_CASE("of swaps that race at an arbiter one wins, and all learn which") {
  constexpr int racers = 6;
  const auto server = start_arbiter(each_arbiter());
  std::vector<std::unique_ptr<Arbiter>> arbiters(racers);
  for (auto& arbiter : arbiters) arbiter = arbiter_at(server->url("a"));
  Roster current;
  for (std::uint64_t version = 1; version <= 10; ++version) {
    std::vector<Roster> answers(racers);
    in_parallel(racers, [&](int racer) {
      answers[racer] = swap_in(*arbiters[racer], current, roster(version, racer + 1));
    });
    current = record_in(*arbiters[0]);
    CHECK(current.version == version);
    CHECK(std::count(answers.begin(), answers.end(), current) == racers);
  }
}

TEST_CASE("an arbiter keeps groups apart, and keeps them across kill -9") {
  const auto server = start_arbiter(each_arbiter());
  const auto first = arbiter_at(server->url("a"));
  const auto second = arbiter_at(server->url("a/b é"));
  CHECK(swap_in(*second, {}, roster(1, 2)) == roster(1, 2));
  CHECK(record_in(*first) == Roster{});
  CHECK(swap_in(*first, {}, roster(1)) == roster(1));
  CHECK(swap_in(*first, roster(1), roster(2)) == roster(2));

  server->kill();
  server->start();
  CHECK(swap_in(*arbiter_at(server->url("c")), {}, roster(1, 3)) == roster(1, 3));
  server->kill();
  server->start();
  CHECK(record_in(*first) == roster(2));
  CHECK(record_in(*second) == roster(1, 2));
}

TEST_CASE("an arbiter that is frozen or down gives an error that names it") {
  const auto server = start_arbiter(each_arbiter());
  const auto arbiter = arbiter_at(server->url("a"));
  CHECK(swap_in(*arbiter, {}, roster(1)) == roster(1));

  server->freeze();
  CHECK_THROWS_AS(arbiter->read(), ArbiterError);
  server->thaw();
  // The late answer to that read must not pass for this one's.
  CHECK(swap_in(*arbiter, roster(1), roster(2)) == roster(2));

  server->kill();
  CHECK_THROWS_AS(arbiter->swap(roster(2), roster(3)), ArbiterError);
  CHECK_THROWS_WITH(arbiter->read(), Contains(server->address()));
}

TEST_CASE("a record in etcd is refused unless its numbers are whole") {
  const Etcd etcd;
  const auto arbiter = arbiter_at(etcd.url("a"));
  const auto put = [&](const std::string& format, const std::string& epoch) {
    const std::string record = R"({"format":)" + format + R"(,"epoch":)" + epoch +
                               R"(,"group":1,"version":3,"primary":4,"standbys":[5]})";
    REQUIRE(eventually([&] {
      return run({"etcdctl", "--endpoints", etcd.address(), "put", "/baton/a", record}).code == 0;
    }));
  };
  const auto is_refused = [&] {
    try {
      arbiter->read();
      return false;
    } catch (const ArbiterError& error) {
      return Contains("holds something else").match(error.what());
    }
  };
  put("1", "2");
  CHECK(record_in(*arbiter) == Roster{{1, 2}, 3, 4, {5}});
  put("3e95", "2");
  CHECK(eventually(is_refused));
  for (const char* epoch : {"2.5", "-2", "3e95"}) {
    put("1", epoch);
    CHECK(eventually(is_refused));
  }
}

TEST_CASE("etcd's next endpoint is used when the first is dead or frozen") {
  const Etcd etcd;
  Proxy first(etcd.port());
  const auto arbiter = arbiter_at("etcd://" + first.address() + ", " + etcd.address() + "/a");
  CHECK(swap_in(*arbiter, {}, roster(1)) == roster(1));

  // The last lets the swap land, and loses its answer.
  const auto fault = GENERATE(&Proxy::close, &Proxy::blackhole, &Proxy::blackhole_replies);
  (first.*fault)();
  CHECK(swap_in(*arbiter, roster(1), roster(2)) == roster(2));
}

TEST_CASE("etcd's errors name every endpoint that was tried") {
  const PortBlock unused;
  const Witness not_etcd;
  const auto arbiter = arbiter_at("etcd://" + unused.address() + "," + not_etcd.address() + "/a");
  CHECK_THROWS_WITH(arbiter->read(),
                    Contains(unused.address() + ": it cannot be reached") && Contains(not_etcd.address()));
}

TEST_CASE("etcd over TLS takes the right certificates, and errors name the flag to correct") {
  const Certificates ours;
  const Certificates theirs;
  const Etcd etcd(&ours);
  const std::string url = "etcds://" + etcd.address() + "/a";
  const auto fails_with = [](const std::unique_ptr<Arbiter>& arbiter, const std::string& text) {
    std::string failure;
    (void)eventually([&] {
      try {
        arbiter->read();
      } catch (const ArbiterError& error) {
        failure = error.what();
      }
      return failure.empty() || failure.find(text) != std::string::npos;
    });
    CHECK_THAT(failure, Contains(text));
  };
  CHECK(swap_in(*arbiter_at(url, tls_files(ours.ca(), ours.certificate(), ours.key())), {}, roster(1)) ==
        roster(1));

  fails_with(arbiter_at(etcd.url("a")), "--etcd-ca");
  fails_with(arbiter_at(url, tls_files(theirs.ca(), ours.certificate(), ours.key())),
             "not trusted: see --etcd-ca");
  fails_with(arbiter_at(url, tls_files(ours.ca(), "", "")), "--etcd-cert");
  fails_with(arbiter_at(url, tls_files(ours.ca(), theirs.certificate(), theirs.key())), "--etcd-cert");
  CHECK_THROWS_WITH(arbiter_at(url, tls_files(ours.ca(), ours.certificate(), theirs.key())),
                    Contains("belong together"));
  CHECK_THROWS_WITH(arbiter_at(url, tls_files(ours.ca() + ".gone", "", "")),
                    Contains("ca.pem.gone") && Contains("No such file"));
  CHECK_THROWS_WITH(arbiter_at(url, tls_files(ours.key(), "", "")),
                    Contains("--etcd-ca") && Contains("no certificate"));
}

TEST_CASE("a pair fails over through etcd with TLS, whose first endpoint is dead") {
  const Certificates tls;
  const Etcd etcd(&tls);
  const PortBlock dead;
  Group group({.arbiter = ArbiterKind::none,
               .flags = {{"--arbiter", "etcd://" + dead.address() + "," + etcd.address() + "/a"},
                         {"--etcd-ca", tls.ca()},
                         {"--etcd-cert", tls.certificate()},
                         {"--etcd-key", tls.key()}}});
  Line line(group);
  group.primary().kill();
  line.check_served_in_order();
}

}  // namespace
}  // namespace baton::test
