#include <baton/testing.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <set>

#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

TestBrokerOptions built_broker() { return {.program = program("batond")}; }

std::filesystem::path scratch_folder_of(const TestBroker& broker) {
  return std::filesystem::read_symlink("/proc/" + std::to_string(broker.pid()) + "/fd/2").parent_path();
}

bool grants_a_lock(const TestBroker& broker) {
  return Client({.brokers = {broker.address()}}).try_acquire("a").has_value();
}

TEST_CASE("test brokers start side by side, outlive their threads, and leave nothing", "[client]") {
  std::vector<std::future<std::unique_ptr<TestBroker>>> starts(8);
  for (auto& start : starts) {
    start = std::async(std::launch::async, [] { return std::make_unique<TestBroker>(built_broker()); });
  }
  std::set<std::string> addresses;
  for (auto& start : starts) start.wait();
  for (auto& start : starts) {
    std::unique_ptr<TestBroker> broker = start.get();
    CHECK(addresses.insert(broker->address()).second);
    CHECK(grants_a_lock(*broker));
    const std::filesystem::path folder = scratch_folder_of(*broker);
    const int pid = broker->pid();
    CHECK(exists(folder / "data"));
    broker.reset();
    CHECK(!exists(folder));
    CHECK(kill(pid, 0) == -1);
  }
}

TEST_CASE("a test broker that cannot start says why", "[client]") {
  CHECK_THROWS_WITH(TestBroker({.program = "/no/such/batond"}),
                    Contains("'/no/such/batond'") && Contains("Put batond in PATH"));
  CHECK_THROWS_WITH(TestBroker({.program = program("batond"), .arguments = {"--max-ttl", "soon"}}),
                    Contains("--max-ttl"));
}

TEST_CASE("a forked child leaves its parent's test broker alone") {
  auto broker = std::make_unique<TestBroker>(built_broker());
  const pid_t child = fork();
  if (child == 0) {
    broker.reset();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(exists(scratch_folder_of(*broker)));
  CHECK(grants_a_lock(*broker));
}

TEST_CASE("the example's test broker comes from PATH, and ignores BATON_ variables", "[client]") {
  const Outcome outcome =
      run({program("example_own_test")}, {.env = {{"PATH", program("")}, {"BATON_CONFIG", "/no/such/file"}}});
  CHECK(outcome.code == 0);
  CHECK(outcome.out == "the second client was kept out\n");
}

}  // namespace
}  // namespace baton::test
