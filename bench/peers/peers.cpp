#include "bench/peers/peers.h"

namespace baton::bench {

#ifndef BATON_BENCH_REDIS
std::unique_ptr<Service> start_redis() {
  throw Missing("built without hiredis: install it (Debian: libhiredis-dev), and build again");
}
#endif

const std::vector<Peer>& all_peers() {
  static const std::vector<Peer> peers = {
      {subject, "one broker, default settings; stores sessions; a release waits for no reply", start_baton},
      {"redis", "SET NX PX, retried after 1 ms, and a release script; stores nothing", start_redis},
  };
  return peers;
}

}  // namespace baton::bench
