// The examples behind docs/recipes.md, each with the failure that the page describes.
#include <csignal>

#include "tests/process/cli.h"

namespace baton::test {
namespace {

struct Recipe : Cli {
  // Finds `baton` and the examples in PATH.
  [[nodiscard]] Process launch(const std::string& text) const {
    ProcessOptions settings = options();
    settings.keep_input_open = true;
    settings.env["BATON_SESSION_TIMEOUT"] = "2s";
    settings.env["examples"] = program("") + ":" BATON_SOURCE_DIR "/client/examples";
    return Process({"sh", "-c", "PATH=$examples:$PATH; exec " + text}, settings);
  }

  [[nodiscard]] Process on_buffer(const std::string& words) const {
    return launch("example_bounded_buffer $BATON_BROKER items " + words);
  }
};

TEST_CASE_METHOD(Recipe, "the cron recipe tries again after a failure, and not after a success") {
  const auto today = [] { return std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()); };
  const auto first_day = today();
  CHECK(launch("cron_once.sh sh -c 'echo failed >> log; exit 3'").wait() == 3);
  CHECK(launch("cron_once.sh sh -c 'echo ran >> log'").wait() == 0);
  broker.restart();
  Process late_host = launch("cron_once.sh sh -c 'echo again >> log'");
  CHECK(late_host.wait() == 0);
  CHECK(late_host.err().empty());
  if (today() == first_day) CHECK(read_file(folder / "log") == "failed\nran\n");
}

TEST_CASE_METHOD(Recipe, "the leader recipe replaces a leader that is deposed or dies") {
  Process follower = launch("example_leader $BATON_BROKER follow");
  await_output(follower, "no leader\n");
  Process first = launch("example_leader $BATON_BROKER lead one:80");
  await_output(follower, "the leader is one:80\n");
  Process second = launch("example_leader $BATON_BROKER lead two:80");
  broker.await_waiters("leader", 1);

  CHECK(baton({"evict", "leader"}).code == 0);
  await_output(first, "no longer leading\n");
  await_output(follower, "the leader is two:80\n");
  second.signal(SIGKILL);
  CHECK(eventually([&] { return follower.out().ends_with("the leader is one:80\n"); }));
}

TEST_CASE_METHOD(Recipe, "the capped recipe runs two at a time, and a crash frees a permit") {
  REQUIRE(baton({"define", "encoders", "--limit", "2"}).code == 0);
  const std::string job = "capped.sh sh -c 'echo running; read line'";
  Process first = launch(job);
  Process second = launch(job);
  await_output(first, "running");
  await_output(second, "running");
  Process third = launch(job);
  broker.await_waiters("encoders", 1);
  CHECK(third.out().empty());
  first.signal(SIGKILL);
  await_output(third, "running");
  CHECK(second.running());
}

TEST_CASE_METHOD(Recipe, "the buffer recipe stops at its capacity, and carries on after a broker crash") {
  Process producer = on_buffer("put a b c d e");
  await("a full buffer", [&] { return read_file(folder / "items") == "a\nb\nc\n"; });
  await("the producer to sleep", [&] { return is_free("buffer"); });
  CHECK(producer.running());
  broker.restart();
  Process consumer = on_buffer("take 5");
  CHECK(consumer.wait() == 0);
  CHECK(producer.wait() == 0);
  CHECK(consumer.out() == "a\nb\nc\nd\ne\n");
}

TEST_CASE_METHOD(Recipe, "the buffer recipe hands each item to one consumer") {
  Process one = on_buffer("take 30");
  Process other = on_buffer("take 30");
  Process low = on_buffer("put $(seq 1 30)");
  Process high = on_buffer("put $(seq 31 60)");
  for (Process* process : {&one, &other, &low, &high}) CHECK(process->wait() == 0);
  CHECK(run({"sort", "-n"}, {.input = one.out() + other.out()}).out == run({"seq", "60"}).out);
}

TEST_CASE_METHOD(Recipe, "the fencing recipe refuses a write from an earlier holder") {
  const std::string stale = baton({"run", "account/1", "-c", R"(printf %s "$BATON_TOKEN")"}).out;
  const std::string late_write = "env BATON_TOKEN=" + stale + " fenced_write.sh bank.db 10";
  CHECK(launch(late_write).wait() == 0);
  CHECK(launch("baton run account/1 -c 'fenced_write.sh bank.db 20 && fenced_write.sh bank.db 30'").wait() ==
        0);
  Process late = launch(late_write);
  CHECK(late.wait() == 1);
  CHECK_THAT(late.err(), Catch::Contains("stale"));
  CHECK(shell("sqlite3 bank.db 'SELECT balance FROM accounts'").out == "30\n");
}

}  // namespace
}  // namespace baton::test
