// What the storms share. They fail on a lost lock or on memory, and only print their times.
#pragma once

#include <fmt/core.h>

#include <deque>
#include <fstream>

#include "tests/support/fixtures.h"
#include "tests/support/group.h"

namespace baton::test {

using StormClock = std::chrono::steady_clock;

// BATON_STORM_SHARE divides the sizes and durations, for a quick run.
template <class Amount>
Amount scaled(Amount full) {
  const char* share = std::getenv("BATON_STORM_SHARE");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return full / (share != nullptr ? std::stoi(share) : 1);
}

// From /proc: "VmRSS" is what it has now, and "VmHWM" the most that it ever had.
inline double mebibytes_of(pid_t process, const std::string& field) {
  const std::string status = read_file("/proc/" + std::to_string(process) + "/status");
  return std::stod(status.substr(status.find(field + ":") + field.size() + 1)) / 1024;
}

// Real clients, in processes of their own.
class Fleet {
 public:
  Fleet(const ClientOptions& options, const std::string& kind, int count,
        const std::string& session_timeout = "5s") {
    std::string brokers;
    for (const std::string& broker : options.brokers) brokers += (brokers.empty() ? "" : ",") + broker;
    Environment env{{"BATON_BROKER", brokers}, {"BATON_SESSION_TIMEOUT", session_timeout}};
    if (!options.key.empty())
      env.insert({{"BATON_KEY", options.key}, {"BATON_BROKER_KEY", options.broker_keys.at(0)}});
    const int most_in_one = kind == "holders" ? 1000 : count;
    for (int left = count; left > 0; left -= most_in_one) {
      const Process& process = processes_.emplace_back(
          std::vector<std::string>{program("baton-fleet"), kind, std::to_string(std::min(left, most_in_one))},
          ProcessOptions{.env = env, .keep_input_open = true});
      if (!eventually([&] { return !process.out().empty() || !process.running(); }, 120s) ||
          !process.running())
        throw std::runtime_error("a fleet did not start: " + process.err());
    }
  }

  int lost() {
    int sum = 0;
    for (Process& process : processes_) {
      const std::size_t before = process.out().size();
      process.write_input("\n");
      await("the fleet's count", [&] { return process.out().size() > before; });
      sum += std::stoi(process.out().substr(before));
    }
    return sum;
  }

  void freeze() {
    for (Process& process : processes_) process.pause();
  }

 private:
  std::deque<Process> processes_;
};

// A client that keeps one lock, and takes and releases another.
class Polite {
 public:
  struct Experience {
    double cycles_a_second = 0;
    double longest_ms = 0;
  };

  explicit Polite(Client client, const std::string& kept = "kept")
      : client_(std::move(client)), kept_(client_.acquire(kept)) {}

  Experience work_for(std::chrono::milliseconds span, const std::string& name = "polite") {
    Experience found;
    const StormClock::time_point start = StormClock::now();
    for (StormClock::time_point now = start; now < start + span; ++found.cycles_a_second) {
      client_.acquire(name).release();
      const StormClock::time_point before = std::exchange(now, StormClock::now());
      found.longest_ms = std::max<double>(found.longest_ms, (now - before) / 1.0ms);
    }
    found.cycles_a_second /= span / 1.0s;
    CHECK(kept_.held());
    return found;
  }

 private:
  Client client_;
  Lock kept_;
};

}  // namespace baton::test
