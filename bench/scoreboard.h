#pragma once

#include <sys/mman.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <thread>

#include "tests/support/harness/fd.h"

namespace baton::bench {

// An array that processes forked later share with this one.
template <class Item>
class SharedArray {
  static_assert(std::is_trivially_destructible_v<Item>);

 public:
  explicit SharedArray(std::size_t size) {
    void* memory =
        mmap(nullptr, size * sizeof(Item), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) test::throw_errno("mmap");
    items_ = {static_cast<Item*>(memory), size};
    std::uninitialized_value_construct(items_.begin(), items_.end());
  }
  SharedArray(const SharedArray&) = delete;
  SharedArray& operator=(const SharedArray&) = delete;
  ~SharedArray() { munmap(items_.data(), items_.size_bytes()); }

  Item& operator[](std::size_t index) const { return items_[index]; }
  [[nodiscard]] auto begin() const { return items_.begin(); }
  [[nodiscard]] auto end() const { return items_.end(); }

 private:
  std::span<Item> items_;
};

// Where a round's workers count their grants and show each other what they hold.
class Scoreboard {
 public:
  // While probing, a holder dawdles, so that a lock that lets two in is caught at once and not by luck.
  enum class Phase { probing, running, stopping };

  struct Totals {
    std::uint64_t connected = 0;
    std::uint64_t cycles = 0;
    std::uint64_t hand_overs = 0;
    std::uint64_t overlaps = 0;
  };

  Scoreboard(std::size_t workers, std::size_t names) : workers_(workers), names_(names) {}

  void mark_connected(std::size_t worker) { workers_[worker].connected = true; }

  // The critical section. It counts an overlap if another worker is inside it for the same name.
  void visit(std::size_t worker, std::size_t name) {
    WorkerSlot& mine = workers_[worker];
    NameSlot& lock = names_[name];
    if (lock.inside++ != 0) ++mine.overlaps;
    if (lock.last_holder.exchange(worker) != worker) ++mine.hand_overs;
    if (mine.phase == Phase::probing) std::this_thread::sleep_for(std::chrono::microseconds(100));
    ++mine.cycles;
    if (--lock.inside != 0) ++mine.overlaps;
  }

  [[nodiscard]] bool stopping(std::size_t worker) const { return workers_[worker].phase == Phase::stopping; }

  void enter(Phase phase) {
    for (WorkerSlot& worker : workers_) worker.phase = phase;
  }

  [[nodiscard]] Totals totals() const {
    Totals sum;
    for (const WorkerSlot& worker : workers_) {
      sum.connected += worker.connected ? 1 : 0;
      sum.cycles += worker.cycles;
      sum.hand_overs += worker.hand_overs;
      sum.overlaps += worker.overlaps;
    }
    return sum;
  }

 private:
  static constexpr std::size_t cache_line = 64;

  struct alignas(cache_line) WorkerSlot {
    std::atomic<bool> connected;
    std::atomic<Phase> phase;
    std::atomic<std::uint64_t> cycles;
    std::atomic<std::uint64_t> hand_overs;
    std::atomic<std::uint64_t> overlaps;
  };

  struct alignas(cache_line) NameSlot {
    std::atomic<int> inside;
    std::atomic<std::size_t> last_holder;
  };

  SharedArray<WorkerSlot> workers_;
  SharedArray<NameSlot> names_;
};

}  // namespace baton::bench
