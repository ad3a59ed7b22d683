#include <fmt/core.h>
#include <sys/resource.h>

#include <csignal>

#include "bench/cpu_meter.h"
#include "bench/pair/pair.h"
#include "bench/scale/fleet.h"
#include "bench/scale/instruments.h"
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

// The share of a core, in percent, that the process takes while the fleet beats.
double cpu_share(pid_t process, Fleet& fleet, Duration span) {
  const CpuMeter cpu({process});
  const Time start = BootClock::now();
  fleet.run_for(span);
  return 100 * std::chrono::duration<double>(cpu.used()) / (BootClock::now() - start);
}

std::unique_ptr<test::Process> start_relay(const test::PortBlock& ports, const ClientOptions& group) {
  return start_batond(ports, {"relay", "--broker", comma_list(group.brokers), "--key", group.key,
                              "--broker-key", comma_list(group.broker_keys)});
}

}  // namespace

Figures measure_sessions(const ScaleSize& size) {
  const std::size_t count = std::max<std::size_t>(size.holds * 19 / 1000, 1);
  allow_connections(count);
  const LoneBroker broker;
  const double empty = resident_bytes(broker.pid());
  Fleet fleet;
  fleet.add_clients(broker.address(), count);
  fleet.start();
  const double stall = longest_stall(broker.client(), [&] { fleet.run_for(size.span); });
  const double share = cpu_share(broker.pid(), fleet, size.span);
  const double each = (resident_bytes(broker.pid()) - empty) / static_cast<double>(count);
  return {{fmt::format("memory for each of {} sessions", count), each / 1024, "KiB"},
          {"stall among them", stall, "ms", stall_limit},
          {"the broker's CPU for their heartbeats", share, "% core"}};
}

Figures measure_relayed_sessions(const ScaleSize& size) {
  constexpr std::size_t relays = 20;
  const std::size_t count = relays * std::max<std::size_t>(size.holds / 10 / relays, 1);
  allow_connections(count / relays);
  const Pair pair("sync", Pair::Keys::on);
  const pid_t primary = pair.first_primary().pid();
  const test::PortBlock relay_ports;
  const std::unique_ptr<test::Process> relay = start_relay(relay_ports, pair.options());
  const double empty = resident_bytes(primary);
  Fleet fleet;
  fleet.add_clients(relay_ports.address(), count / relays);
  for (std::size_t index = 1; index < relays; ++index) fleet.add_relay(pair.options(), count / relays);
  fleet.start();
  const double stall = longest_stall(Client(pair.options()), [&] { fleet.run_for(size.span); });
  const double share = cpu_share(primary, fleet, size.span);
  const double relay_share = cpu_share(relay->pid(), fleet, size.span);
  const double each = (resident_bytes(primary) - empty) / static_cast<double>(count);
  require(pair.drops() == 0, "the standby was dropped");

  pair.first_primary().signal(SIGKILL);
  const Time killed = BootClock::now();
  fleet.run_until_attached_after(pair.first_epoch());
  const std::chrono::duration<double, std::milli> outage = BootClock::now() - killed;
  fleet.run_for(std::min(3 * size.span, Holder::timeout));
  require(pair.status_of_first_standby().holds == count, "the new primary lacks some holds");
  return {{fmt::format("the primary's memory for each of {} sessions", count), each / 1024, "KiB", 2},
          {"stall among them", stall, "ms", stall_limit},
          {"the primary's CPU for their heartbeats", share, "% core", 50},
          {fmt::format("the real relay's CPU for {} of them", count / relays), relay_share, "% core"},
          {"from killing the primary until all are back, none lost", outage.count(), "ms"}};
}

}  // namespace baton::bench
