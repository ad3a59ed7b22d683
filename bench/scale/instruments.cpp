#include "bench/scale/instruments.h"

#include <unistd.h>

#include <array>
#include <future>
#include <sstream>
#include <stop_token>

#include "bench/interrupt.h"
#include "bench/peers/baton.h"

namespace baton::bench {

LoneBroker::LoneBroker() : process_(start_batond(ports_, {"--data", data_.path()})) { client().connect(); }

double resident_bytes(pid_t process) {
  std::istringstream pages(test::read_file("/proc/" + std::to_string(process) + "/statm"));
  double mapped = 0;
  double resident = 0;
  require(static_cast<bool>(pages >> mapped >> resident), "cannot read the broker's memory from /proc");
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

double longest_stall(Client bystander, const std::function<void()>& strain) {
  bystander.connect();
  std::packaged_task cycle([&bystander](const std::stop_token& stop) {
    Duration longest{};
    do {
      const Time start = BootClock::now();
      static_cast<void>(bystander.acquire("bystander"));
      longest = std::max(longest, BootClock::now() - start);
    } while (!stop.stop_requested());
    return longest;
  });
  std::future<Duration> longest = cycle.get_future();
  std::jthread thread(std::move(cycle));
  strain();
  thread.request_stop();
  return std::chrono::duration<double, std::milli>(longest.get()).count();
}

double slowdown(Duration span, const std::function<void()>& small, const std::function<void()>& large) {
  constexpr int turns = 20;
  struct Side {
    const std::function<void()>& call;
    std::chrono::duration<double> time{};
    double calls = 0;
  };
  std::array sides = {Side{small}, Side{large}};
  for (int turn = 0; turn < turns; ++turn) {
    for (Side& side : sides) {
      throw_if_interrupted();
      const Time start = BootClock::now();
      do {
        side.call();
        ++side.calls;
      } while (BootClock::now() < start + span / turns);
      side.time += BootClock::now() - start;
    }
  }
  return (sides[1].time / sides[1].calls) / (sides[0].time / sides[0].calls);
}

void await_nothing_held(Client& client) {
  test::await("the locks to be free", [&client] {
    const BrokerStatus status = client.status().front();
    return status.role == Role::primary && status.holds <= 1 && status.waits == 0;
  });
}

void require(bool promise, const char* otherwise) {
  if (!promise) throw std::runtime_error(otherwise);
}

}  // namespace baton::bench
