#include "bench/peers/peers.h"

#include "bench/pair/pair.h"
#include "bench/peers/baton.h"

namespace baton::bench {
namespace {

[[noreturn, maybe_unused]] void built_without(const std::string& package) {
  throw Missing("built without its client library: install it (Debian: " + package + "), and build again");
}

constexpr std::string_view confirmed_method = "as baton, but it calls release()";
constexpr std::string_view single_stores = "sessions and a token ceiling on disk, holds in memory";
constexpr std::string_view pair_stores = "as baton, on both brokers";
constexpr std::string_view one_trip = "one round trip: a release waits for no reply";
constexpr std::string_view two_trips = "two round trips";
constexpr std::string_view as_configured = "whatever it is set up to";

std::vector<Peer> batons_started_here() {
  return {
      {subject, Kind::baton, "one broker, the public library, default settings", single_stores, one_trip,
       [] { return start_baton({}); }},
      {"baton-confirmed", Kind::baton, confirmed_method, single_stores, two_trips,
       [] { return start_baton({.release = Release::confirmed}); }},
      {"baton-ipc", Kind::baton, "as baton, over ipc://", single_stores, one_trip,
       [] { return start_baton({.transport = Transport::ipc}); }},
      {"baton-curve", Kind::baton, "as baton, with keys", single_stores, one_trip,
       [] { return start_baton({.transport = Transport::curve}); }},
      {"baton-async", Kind::baton, "two brokers and a witness, --replication async", pair_stores,
       "one round trip, and not for the standby", [] { return std::make_unique<Pair>("async"); }},
      {"baton-sync", Kind::baton, "two brokers and a witness, --replication sync", pair_stores,
       "one round trip, and the primary's to the standby", [] { return std::make_unique<Pair>("sync"); }},
      {"baton-secure", Kind::baton, "as baton-sync, with keys, and it calls release()", pair_stores,
       "two round trips, and the primary's to the standby",
       [] { return std::make_unique<Pair>("sync", Pair::Keys::on, Release::confirmed); }},
  };
}

std::vector<Peer> batons_at(const std::vector<std::string>& brokers) {
  return {
      {subject, Kind::baton, "the broker given by --broker, the public library", as_configured, one_trip,
       [=] { return use_baton_at(brokers, Release::unconfirmed); }},
      {"baton-confirmed", Kind::baton, confirmed_method, as_configured, two_trips,
       [=] { return use_baton_at(brokers, Release::confirmed); }},
  };
}

std::vector<Peer> other_systems() {
  return {
      {"redis", Kind::rival, "hiredis; SET NX PX, retried after 1 ms, and a release script",
       "nothing on disk", "two round trips, which a pipeline overlaps", start_redis},
      {"redis-secure", Kind::rival, "as redis, with TLS, a replica, and WAIT sent along with each SET",
       "nothing on disk", "two round trips, and the primary's to the replica", start_secure_redis},
      {"postgres", Kind::rival, "libpq; session advisory locks, prepared statements", "nothing on disk",
       two_trips, start_postgres},
      {"zookeeper", Kind::rival, "one node, the C client; a sequential node that watches its predecessor",
       "every acquire and release on disk", "three round trips and two disk syncs", start_zookeeper, true},
      {"etcd", Kind::rival, "one node; its lock service over gRPC, with one lease for each client",
       "every acquire and release on disk", "two round trips and two disk syncs", start_etcd},
      {"tcp-echo", Kind::floor, "no lock: an epoll server that returns 32 bytes", "nothing", two_trips,
       start_tcp_echo},
      {"zmq-echo", Kind::floor, "no lock: a blocking libzmq ROUTER that returns 32 bytes", "nothing",
       two_trips, start_zmq_echo},
  };
}

}  // namespace

#ifndef BATON_BENCH_REDIS
std::unique_ptr<Service> start_redis() { built_without("libhiredis-dev"); }
std::unique_ptr<Service> start_secure_redis() { return start_redis(); }
#endif
#ifndef BATON_BENCH_POSTGRES
std::unique_ptr<Service> start_postgres() { built_without("libpq-dev"); }
#endif
#ifndef BATON_BENCH_ZOOKEEPER
std::unique_ptr<Service> start_zookeeper() { built_without("libzookeeper-mt-dev"); }
#endif
#ifndef BATON_BENCH_ETCD
std::unique_ptr<Service> start_etcd() { built_without("libnghttp2-dev"); }
#endif

std::vector<Peer> all_peers(const std::vector<std::string>& own_brokers) {
  std::vector<Peer> peers = own_brokers.empty() ? batons_started_here() : batons_at(own_brokers);
  for (Peer& other : other_systems()) peers.push_back(std::move(other));
  return peers;
}

}  // namespace baton::bench
