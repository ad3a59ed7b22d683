#include "bench/workloads.h"

#include <algorithm>

namespace baton::bench {

const std::vector<Workload>& all_workloads() {
  static const std::vector<Workload> workloads = {
      {.name = "single", .description = "one client, acquire + release", .targets = {{"redis", 0.5}}},
      {.name = "contended",
       .description = "8 processes on one name",
       .processes = 8,
       .unit = Unit::hand_overs,
       .targets = {{"redis", 2.5}}},
      {.name = "batch", .description = "one client, 256 in flight", .names = 256, .targets = {{"redis", 3}}},
  };
  return workloads;
}

const Workload& heaviest_workload() {
  return *std::ranges::max_element(all_workloads(), {},
                                   [](const Workload& one) { return one.processes * one.names; });
}

}  // namespace baton::bench
