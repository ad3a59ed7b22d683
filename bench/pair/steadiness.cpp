// The trials that strain a healthy pair, which must not take the strain for a fault.
#include "bench/pair/live_clients.h"
#include "bench/pair/pair.h"
#include "bench/pair/trials.h"
#include "bench/round.h"

namespace baton::bench {
namespace {

void check_epoch(const Pair& pair) {
  for (const BrokerStatus& member : {pair.status_of_first_primary(), pair.status_of_first_standby()}) {
    if (member.role == Role::unreachable) throw std::runtime_error(member.address + " does not answer");
    if (member.epoch != pair.first_epoch()) throw std::runtime_error("a false failover: the epoch changed");
  }
}

}  // namespace

Reading load_pair(Pair& pair, const TrialSize& size) {
  LiveClients clients(pair.addresses(), 8, 1);
  const double rate = run_round(pair, heaviest_workload(), size.span).rate;
  clients.finish();
  check_epoch(pair);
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
  // Before the holder's session ends, which is the next trial's strain.
  check_epoch(pair);
  const std::size_t drops = pair.drops() - earlier_drops;
  clients.finish();
  return {milliseconds_in(taken), drops};
}

Reading end_large_session(Pair& pair, const TrialSize& size) {
  LiveClients clients(pair.addresses(), 4, size.holds);
  check_epoch(pair);

  const Time start = BootClock::now();
  clients.finish();
  clients.workers().await("the locks to be free", [&] {
    const BrokerStatus primary = pair.status_of_first_primary();
    return primary.role != Role::unreachable && primary.holds == 0;
  });
  const Duration taken = BootClock::now() - start;

  clients.workers().let_run(size.span);
  check_epoch(pair);
  return {milliseconds_in(taken), pair.drops()};
}

}  // namespace baton::bench
