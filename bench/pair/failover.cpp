// The trials that end the primary's epoch, and time the pause in grants.
#include <baton/client.h>

#include <csignal>
#include <random>

#include "bench/pair/live_clients.h"
#include "bench/pair/pair.h"
#include "bench/pair/trials.h"

namespace baton::bench {
namespace {

// Random, so that faults fall anywhere between two of the brokers' beats or the clients' retries.
Duration lead_in() { return std::chrono::milliseconds(100 + std::random_device()() % 250); }

Reading time_failover(Pair& pair, const std::function<void()>& fault) {
  LiveClients clients(pair.addresses(), 4, 1);
  clients.workers().let_run(lead_in());
  const Time start = BootClock::now();
  fault();
  clients.workers().await("a grant from the new primary",
                          [&] { return clients.new_epoch_granted_at() != never; });
  clients.finish();

  const Duration pause = clients.new_epoch_granted_at() - start;
  const BrokerStatus successor = pair.status_of_first_standby();
  if (pause < Duration{} || successor.role != Role::primary || successor.epoch != pair.first_epoch() + 1) {
    throw std::runtime_error("the standby did not take over exactly once, after the fault");
  }
  return {milliseconds_in(pause)};
}

}  // namespace

Reading kill_primary(Pair& pair, const TrialSize& /*size*/) {
  return time_failover(pair, [&] { pair.first_primary().signal(SIGKILL); });
}

Reading freeze_primary(Pair& pair, const TrialSize& /*size*/) {
  return time_failover(pair, [&] { pair.first_primary().signal(SIGSTOP); });
}

// The time includes connecting, as it does for an operator's command.
Reading switch_over(Pair& pair, const TrialSize& /*size*/) {
  return time_failover(pair, [&] { Client({.brokers = pair.addresses()}).switchover(); });
}

}  // namespace baton::bench
