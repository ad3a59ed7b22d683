// Prints what a worker sees as the events of history.py.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <ctime>
#include <stdexcept>
#include <string>

namespace fault_worker {

// Both a span, and a time on the clock that all the processes share.
using Micros = std::chrono::microseconds;

inline Micros boot_time() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return std::chrono::seconds(time.tv_sec) + Micros(time.tv_nsec / 1000);
}

inline std::string field(std::string_view name, std::int64_t number) {
  return fmt::format(R"(,"{}":{})", name, number);
}
inline std::string field(std::string_view name, Micros time) { return field(name, time.count()); }
inline std::string field(std::string_view name, std::string_view text) {
  return fmt::format(R"(,"{}":"{}")", name, text);
}

class Recorder {
 public:
  Recorder(std::string_view worker, std::string_view lock)
      : subject_(field("who", worker) + field("lock", lock)) {}

  // One write for each line, so that a kill cannot tear it, nor another process split it.
  void record(std::string_view kind, const std::string& fields = {}) const {
    const std::string line =
        fmt::format("{{\"kind\":\"{}\"{}{}{}}}\n", kind, field("at", boot_time()), subject_, fields);
    if (write(STDOUT_FILENO, line.data(), line.size()) != std::ssize(line)) {
      throw std::runtime_error("cannot write the history");
    }
  }

 private:
  std::string subject_;
};

}  // namespace fault_worker
