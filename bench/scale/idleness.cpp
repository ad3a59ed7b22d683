#include <ctime>
#include <future>
#include <thread>

#include "bench/cpu_meter.h"
#include "bench/scale/instruments.h"
#include "bench/scale/raw_session.h"
#include "bench/scale/scale.h"

namespace baton::bench {

// Straight after a load, so that any spinning has begun. The waiter is the only client in this process.
Figures measure_idleness(const ScaleSize& size) {
  const LoneBroker broker;
  RawSession holder(broker.address());
  holder.exchange({wire::Acquire{1, {"wanted"}}});
  Client client = broker.client();
  for (int cycle = 0; cycle < 1000; ++cycle) static_cast<void>(client.acquire("busy"));
  auto waiter = std::async(std::launch::async, [&] {
    static_cast<void>(client.acquire("wanted", {.timeout = size.span + test::patience}));
  });
  test::await("the waiter to join the queue", [&] { return client.status().front().waits == 1; });

  const CpuMeter broker_cpu({broker.pid()});
  const std::clock_t waiter_start = std::clock();  // A meter would count the broker too, as a child.
  const Time start = BootClock::now();
  std::this_thread::sleep_for(size.span);
  const std::chrono::duration<double> waiter_used(static_cast<double>(std::clock() - waiter_start) /
                                                  CLOCKS_PER_SEC);
  const std::chrono::duration<double> span = BootClock::now() - start;
  Figures figures = {{"CPU of an idle broker", 100 * broker_cpu.used() / span, "% core", 1},
                     {"CPU of a sleeping waiter", 100 * waiter_used / span, "% core", 1}};
  holder.exchange({wire::Release{1}});
  waiter.get();
  return figures;
}

}  // namespace baton::bench
