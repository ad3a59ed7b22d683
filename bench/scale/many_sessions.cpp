#include <fmt/core.h>
#include <sys/resource.h>

#include <thread>

#include "bench/cpu_meter.h"
#include "bench/scale/instruments.h"
#include "bench/scale/raw_sessions.h"
#include "bench/scale/scale.h"

namespace baton::bench {
namespace {

void allow_connections(std::size_t count) {
  const rlim_t needed = count + 128;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, needed);
  if (setrlimit(RLIMIT_NOFILE, &files) == 0) return;
  throw std::runtime_error(
      fmt::format("{} connections need {} open files: raise `ulimit -Hn`, or lower --holds", count, needed));
}

// Spread evenly, and as often as the library sends them.
void send_heartbeats(RawSessions& sessions, std::size_t count, Duration span) {
  const Duration interval = ClientOptions{}.session_timeout.get() / 4;
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t sent = 0; interval * sent / count < span; ++sent) {
    std::this_thread::sleep_until(start + interval * sent / count);
    sessions.await_answer(sent % count);
    sessions.send(sent % count, {});
  }
  std::this_thread::sleep_until(start + span);
}

}  // namespace

Figures measure_sessions(const ScaleSize& size) {
  const std::size_t count = std::max<std::size_t>(size.holds / 100, 1);
  allow_connections(count);
  const LoneBroker broker;
  const double empty = broker.resident_bytes();
  RawSessions sessions(broker.address(), count);
  for (std::size_t index = 0; index < count; ++index) {
    sessions.send(index, {wire::Acquire{1, {fmt::format("own-{}", index)}}});
    sessions.await_answer(index);
  }
  const double stall = longest_stall(broker, [&] { send_heartbeats(sessions, count, size.span); });
  const CpuMeter cpu({broker.pid()});
  const Time start = BootClock::now();
  send_heartbeats(sessions, count, size.span);
  const double share = 100 * std::chrono::duration<double>(cpu.used()) / (BootClock::now() - start);
  const double each = (broker.resident_bytes() - empty) / static_cast<double>(count);
  for (std::size_t index = 0; index < count; ++index) {
    sessions.send(index, {});
    sessions.await_answer(index);
    require(sessions[index].grants == 1, "a free lock was not granted");
  }
  return {{fmt::format("memory for each of {} sessions", count), each / 1024, "KiB"},
          {"stall among them", stall, "ms"},
          {"the broker's CPU for their heartbeats", share, "% core"}};
}

}  // namespace baton::bench
