#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdint>

namespace baton::bench {

// A histogram of waits, in buckets that are at most 1/64 of their value wide. It holds no pointer, so it
// can live in shared memory.
class Waits {
 public:
  using Clock = std::chrono::steady_clock;

  void add(std::chrono::nanoseconds wait) {
    const auto value = static_cast<std::uint64_t>(std::max<std::int64_t>(wait.count(), 0));
    const std::uint64_t shift = std::bit_width(value / (2 * steps));
    ++counts_[shift * steps + (value >> shift)];
    ++count_;
    longest_ = std::max(longest_, value);
  }

  void add(const Waits& other) {
    for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) counts_[bucket] += other.counts_[bucket];
    count_ += other.count_;
    longest_ = std::max(longest_, other.longest_);
  }

  // In microseconds, rounded up to the end of a bucket. A share of 1 gives the longest, exactly.
  [[nodiscard]] double quantile(double share) const {
    std::size_t bucket = 0;
    std::uint64_t seen = counts_[0];
    while (static_cast<double>(seen) < share * static_cast<double>(count_)) seen += counts_[++bucket];
    const std::size_t shift = std::max<std::size_t>(bucket / steps, 1) - 1;
    return static_cast<double>(std::min<std::uint64_t>((bucket - shift * steps + 1) << shift, longest_)) /
           1000;
  }

 private:
  static constexpr std::size_t steps = 64;  // Buckets for each doubling.

  std::array<std::uint64_t, 64 * steps> counts_{};
  std::uint64_t count_ = 0;
  std::uint64_t longest_ = 0;
};

}  // namespace baton::bench
