#include "bench/pair/trials.h"

namespace baton::bench {

const std::vector<Trial>& all_trials() {
  static const std::vector<Trial> trials = {
      {"killed", "from kill -9 of the primary to the new one's first grant", "ms", 1000, kill_primary},
      {"frozen", "from SIGSTOP of the primary to the new one's first grant", "ms", 1500, freeze_primary},
      {"switchover", "from asking for a switchover to the new primary's first grant", "ms", 100, switch_over},
      {"loaded", "the batch workload on a pair, while 8 processes take turns", "cycles/s", {}, load_pair},
      {"joining", "from a standby's start until it is in sync, with --holds held", "ms", {}, join_standby},
      {"leaving",
       "from stopping a client with --holds holds until all are free",
       "ms",
       {},
       end_large_session},
  };
  return trials;
}

}  // namespace baton::bench
