// The trials that strain a healthy pair, which must not take the strain for a fault.
#include "bench/pair/live_clients.h"
#include "bench/pair/pair.h"
#include "bench/pair/trials.h"
#include "bench/round.h"

namespace baton::bench {
namespace {

// The holder's session ends in finish(), so freeing all its locks at once is part of the strain.
void finish_in_first_epoch(const Pair& pair, LiveClients& clients) {
  clients.finish();
  for (const BrokerStatus& member : {pair.status_of_first_primary(), pair.status_of_first_standby()}) {
    if (member.epoch != pair.first_epoch()) throw std::runtime_error("a false failover: the epoch changed");
  }
}

}  // namespace

Reading load_pair(Pair& pair, const TrialSize& size) {
  LiveClients clients(pair.addresses(), 8, 1);
  const double rate = run_round(pair, heaviest_workload(), size.span);
  finish_in_first_epoch(pair, clients);
  return {rate, pair.drops()};
}

Reading join_standby(Pair& pair, const TrialSize& size) {
  pair.stop_standby();
  const std::size_t earlier_drops = pair.drops();
  LiveClients clients(pair.addresses(), 4, size.holds);

  const Time start = BootClock::now();
  pair.start_standby();
  clients.workers().await("the standby to be in sync",
                          [&] { return pair.status_of_first_standby().in_sync; });
  const Duration taken = BootClock::now() - start;

  clients.workers().let_run(size.span);
  finish_in_first_epoch(pair, clients);
  return {milliseconds_in(taken), pair.drops() - earlier_drops};
}

}  // namespace baton::bench
