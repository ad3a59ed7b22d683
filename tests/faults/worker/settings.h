// A worker's arguments, each of which is NAME=VALUE. clients.py makes them.
#pragma once

#include <baton/baton.h>

#include <sstream>
#include <vector>

#include "tests/faults/worker/recorder.h"

namespace fault_worker {

// As in jobs.py.
struct Job {
  std::string lock;
  std::string kind;
  Micros shortest_hold{};
  Micros longest_hold{};
  std::uint32_t count = 0;
  Micros span{};
};

struct Settings {
  baton::ClientOptions client;
  std::string counter_socket;
  Micros detached_ttl{};  // Without one, no hold is detached.
  bool adopts = false;
  std::vector<Job> jobs;
};

inline Micros span_in(std::istream& words) {
  std::int64_t milliseconds = 0;
  words >> milliseconds;
  return std::chrono::milliseconds(milliseconds);
}

inline Job job_in(std::istream& words) {
  Job job;
  words >> job.lock >> job.kind;
  job.shortest_hold = span_in(words);
  job.longest_hold = span_in(words);
  words >> job.count;
  job.span = span_in(words);
  return job;
}

inline Settings settings_in(const std::vector<std::string>& arguments) {
  Settings settings;
  std::vector<std::string> brokers;
  for (const std::string& argument : arguments) {
    const std::string name = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(argument.find('=') + 1);
    std::istringstream words(value);
    if (name == "name") {
      settings.client.label = value;
    } else if (name == "broker") {
      brokers.push_back(value);
    } else if (name == "voter") {
      settings.client.majority.push_back(value);
    } else if (name == "key") {
      settings.client.key = value;
    } else if (name == "broker-key") {
      settings.client.broker_keys.push_back(value);
    } else if (name == "session-timeout") {
      settings.client.session_timeout = span_in(words);
    } else if (name == "counter") {
      settings.counter_socket = value;
    } else if (name == "detached-ttl") {
      settings.detached_ttl = span_in(words);
    } else if (name == "adopts") {
      words >> settings.adopts;
    } else if (name == "job") {
      settings.jobs.push_back(job_in(words));
    } else {
      words.setstate(std::ios::failbit);
    }
    if (words.fail()) throw std::invalid_argument("cannot read the argument " + argument);
  }
  if (settings.jobs.empty()) throw std::invalid_argument("it has no job: scripts/faults runs this program");
  if (!brokers.empty()) settings.client.brokers = brokers;
  return settings;
}

}  // namespace fault_worker
