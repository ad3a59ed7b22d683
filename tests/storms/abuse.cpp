// One abusive client of each kind, beside a polite one.
#include <sys/socket.h>

#include "tests/storms/storm.h"
#include "tests/support/bare_connection.h"

namespace baton::test {
namespace {

struct Neighbours {
  [[nodiscard]] double growth() { return mebibytes_of(broker.process().pid(), "VmHWM") - memory_before; }

  void report(const std::string& title, Polite::Experience found) {
    fmt::print(
        "{}: the polite client kept {:.2f} of its rate and stalled {:.0f} ms; the broker grew {:.0f} MiB\n",
        title, found.cycles_a_second / alone.cycles_a_second, found.longest_ms, growth());
  }

  Broker broker;
  ClientOptions options{.brokers = {broker.address()}};
  Polite polite{broker.client()};
  Polite::Experience alone = polite.work_for(scaled(5000ms));
  double memory_before = mebibytes_of(broker.process().pid(), "VmRSS");
};

TEST_CASE_METHOD(Neighbours, "frozen watchers") {
  Fleet watchers(options, "watchers", scaled(1000), "60s");
  watchers.freeze();
  report("frozen watchers", polite.work_for(scaled(58'000ms), "busy"));
  CHECK(growth() < 100);
}

TEST_CASE_METHOD(Neighbours, "watched semaphore") {
  Client holder = broker.client();
  std::vector<Lock> permits;
  while (permits.size() < 500) permits.push_back(holder.acquire("busy", {.limit = 1000}));
  const Fleet watchers(options, "watchers", 100);
  const std::jthread changes([&holder](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(1ms))
      holder.acquire("busy", {.limit = 1000}).release();
  });
  report("watchers of a large semaphore", polite.work_for(scaled(10'000ms)));
}

TEST_CASE_METHOD(Neighbours, "chain") {
  const int length = scaled(100'000);
  Fleet chain(options, "chain", length);
  await("the chain", [&] { return std::cmp_equal(broker.status().waits, length - 1); });
  const std::jthread stirring([&chain](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(500ms)) chain.lost();
  });
  report("a chain of waits", polite.work_for(scaled(10'000ms)));
}

TEST_CASE_METHOD(Neighbours, "flood") {
  const Fleet flood(options, "flood", 8);
  report("8 clients with 4,096 acquires in flight each", polite.work_for(scaled(10'000ms)));
}

TEST_CASE_METHOD(Neighbours, "endless message") {
  const std::size_t part_bytes = GENERATE(0, 255);
  const std::jthread sender([&](const std::stop_token& stop) {
    std::string parts;
    while (parts.size() < 60'000) parts.append({'\1', static_cast<char>(part_bytes)}).append(part_bytes, 'x');
    while (!stop.stop_requested()) {
      const Fd endless = open_bare_connection(broker.port());
      // The count ends the attempt even if the broker never does.
      for (int count = 0;
           count < 10'000 && send(endless.get(), parts.data(), parts.size(), MSG_NOSIGNAL) > 0;)
        ++count;
    }
  });
  report(fmt::format("endless messages in parts of {} bytes", part_bytes), polite.work_for(scaled(10'000ms)));
  CHECK(growth() < 512);
}

}  // namespace
}  // namespace baton::test
