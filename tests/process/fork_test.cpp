#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

// Runs `work` in a forked child, and returns what it returns: 0, or the number of the step that failed.
int in_child(const std::function<int()>& work) {
  const pid_t child = fork();
  if (child < 0) throw_errno("fork");
  if (child == 0) {
    // Catch2's handlers would report a crash of the child as the parent's.
    for (const int number : {SIGABRT, SIGSEGV}) (void)std::signal(number, SIG_DFL);
    alarm(std::chrono::duration_cast<std::chrono::seconds>(patience).count());
    _exit([&]() noexcept { return work(); }());
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

TEST_CASE("a forked child drops its copies and the parent still holds") {
  Broker broker;
  std::optional<Client> client = broker.client();
  Lock dropped = client->acquire("dropped");
  Lock released = client->acquire("released");

  CHECK(in_child([&] {
          if (dropped.held() || dropped.remaining() > 0s) return 1;
          if (code_of([&] { dropped.renew(1s); }) != ErrorCode::lost) return 2;
          dropped = {};
          (void)code_of([&] { released.release(); });
          client.reset();
          return 0;
        }) == 0);
  CHECK(dropped.held());
  CHECK(client->check("dropped", dropped.token()));
  CHECK(client->check("released", released.token()));
}

TEST_CASE("a forked child uses the inherited client as a session of its own") {
  Broker broker;
  std::optional<Client> client = broker.client();
  const std::uint64_t parent_session = client->connect();
  const Lock lock = client->acquire("a");

  CHECK(in_child([&] {
          if (client->connect() == parent_session) return 1;
          if (client->try_acquire("a")) return 2;
          if (Pending(*client, "b").take().token() <= lock.token()) return 3;
          client.reset();
          return 0;
        }) == 0);
  CHECK(client->connect() == parent_session);
  CHECK(client->check("a", lock.token()));
  CHECK(client->acquire("b", {.timeout = patience}).held());
}

TEST_CASE("a fork while other threads use the client leaves the child no stuck mutex") {
  Broker broker;
  std::optional<Client> client = broker.client();
  Lock lock = client->acquire("a");
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) client->acquire("busy").release();
  });

  for (int forks = 0; forks < 20; ++forks) {
    REQUIRE(in_child([&] {
              if (lock.held()) return 1;
              lock = {};
              client.reset();
              return 0;
            }) == 0);
  }
  CHECK(client->check("a", lock.token()));
}

}  // namespace
}  // namespace baton::test
