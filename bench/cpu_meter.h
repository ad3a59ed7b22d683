#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <vector>

namespace baton::bench {

// The CPU time, user and system, of some processes and the children that they have now.
class CpuMeter {
 public:
  explicit CpuMeter(const std::vector<pid_t>& parents);

  // Since construction. A process that has ended meanwhile counts for nothing.
  [[nodiscard]] std::chrono::nanoseconds used() const;

 private:
  std::map<pid_t, std::chrono::nanoseconds> at_start_;
};

}  // namespace baton::bench
