#include "bench/cpu_meter.h"

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>

namespace baton::bench {
namespace {

// Zero if there is no such process.
std::chrono::nanoseconds process_clock(pid_t pid) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) return {};
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// The line reads "pid (name) state parent ...". Zero if there is no such process.
pid_t parent_of(const std::filesystem::path& process) {
  std::string line;
  std::getline(std::ifstream(process / "stat"), line);
  const std::size_t name_end = line.rfind(')');
  return name_end == std::string::npos ? 0 : std::atoi(line.c_str() + name_end + 3);
}

}  // namespace

CpuMeter::CpuMeter(const std::vector<pid_t>& parents) {
  std::vector<pid_t> family = parents;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    if (pid > 0 && std::ranges::count(parents, parent_of(entry)) != 0) family.push_back(pid);
  }
  for (const pid_t pid : family) at_start_[pid] = process_clock(pid);
}

std::chrono::nanoseconds CpuMeter::used() const {
  std::chrono::nanoseconds sum{};
  for (const auto& [pid, start] : at_start_) sum += std::max(process_clock(pid), start) - start;
  return sum;
}

}  // namespace baton::bench
