#include "bench/workloads.h"

#include <algorithm>

namespace baton::bench {

bool Workload::includes(std::string_view peer) const { return std::ranges::find(peers, peer) != peers.end(); }

const std::vector<Workload>& all_workloads() {
  static const std::vector<Workload> workloads = {
      {.name = "single",
       .description = "one client, acquire + release",
       .peers = {"baton", "baton-confirmed", "baton-ipc", "baton-curve", "baton-async", "baton-sync",
                 "baton-secure", "redis", "redis-secure", "postgres", "zookeeper", "etcd", "tcp-echo",
                 "zmq-echo"},
       .targets = {{"baton", "redis", 1},
                   {"baton", "postgres", 1},
                   {"baton", "zookeeper", 15},
                   {"baton-curve", "baton", 0.85},
                   {"baton-secure", "redis-secure", 1},
                   {"baton-async", "baton", 0.7},
                   {"baton-sync", "zookeeper", 5},
                   {"baton-sync", "etcd", 5}}},
      {.name = "contended",
       .description = "8 processes on one name",
       .style = Style::one_name,
       .processes = 8,
       .unit = Unit::hand_overs,
       .peers = {"baton", "baton-async", "baton-sync", "baton-secure", "redis", "redis-secure", "postgres",
                 "zookeeper", "etcd"},
       .targets = {{"baton", "postgres", 1.3},
                   {"baton", "redis", 3.5},
                   {"baton-secure", "redis-secure", 1},
                   {"baton", "redis", 1, Measure::p99_wait},
                   {"baton", "postgres", 1, Measure::p99_wait},
                   {"baton", "zookeeper", 1, Measure::p99_wait},
                   {"baton", "etcd", 1, Measure::p99_wait},
                   {"baton-async", "baton", 0.7},
                   {"baton-sync", "zookeeper", 5},
                   {"baton-sync", "etcd", 5}}},
      {.name = "processes",
       .description = "32 processes, a name each",
       .processes = 32,
       .peers = {"baton", "baton-secure", "redis", "redis-secure", "postgres", "zookeeper", "etcd",
                 "tcp-echo", "zmq-echo"},
       .targets = {{"baton", "redis", 1}, {"baton-secure", "redis-secure", 1}}},
      {.name = "threads",
       .description = "32 threads of one process, a name each",
       .threads = 32,
       .peers = {"baton", "redis", "postgres"},
       .targets = {{"baton", "redis", 3}}},
      {.name = "batch",
       .description = "one client, 256 in flight",
       .style = Style::pipelined,
       .names = 256,
       .peers = {"baton", "baton-curve", "baton-async", "baton-sync", "redis"},
       .targets = {{"baton", "redis", 6}}},
      {.name = "command",
       .description = "baton run and etcdctl lock, around true",
       .style = Style::command,
       .peers = {"baton", "etcd"},
       .targets = {{"baton", "etcd", 1.5}}},
      {.name = "py-with",
       .description = "Python, one client in `with`",
       .language = Language::python,
       .peers = {"baton", "baton-secure", "redis"},
       .targets = {{"baton", "redis", 1}, {"baton-secure", "redis", 0.5}}},
      {.name = "py-async",
       .description = "Python, one task in `async with`",
       .language = Language::asyncio,
       .peers = {"baton", "baton-secure", "redis"},
       .targets = {{"baton", "redis", 1}, {"baton-secure", "redis", 0.5}}},
      {.name = "py-tasks",
       .description = "Python, 1,000 tasks, a name each",
       .language = Language::asyncio,
       .names = 1000,
       .peers = {"baton", "baton-secure", "redis"},
       .targets = {{"baton", "redis", 3}}},
      {.name = "py-turns",
       .description = "Python, 8 processes on one name",
       .style = Style::one_name,
       .language = Language::python,
       .processes = 8,
       .unit = Unit::hand_overs,
       .peers = {"baton", "baton-secure", "redis"},
       .targets = {{"baton", "redis", 3}}},
  };
  return workloads;
}

const Workload& heaviest_workload() {
  return *std::ranges::max_element(all_workloads(), {}, [](const Workload& one) {
    return one.is_in_python() ? 0 : one.workers() * one.names;
  });
}

}  // namespace baton::bench
