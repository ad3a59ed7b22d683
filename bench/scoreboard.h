#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "bench/waits.h"
#include "tests/support/harness/fd.h"

namespace baton::bench {

// An array that processes forked later share with this one. Other programs can map it by its path().
template <class Item>
class SharedArray {
  static_assert(std::is_trivially_destructible_v<Item>);

 public:
  explicit SharedArray(std::size_t size) : file_(memfd_create("scoreboard", MFD_CLOEXEC)) {
    if (ftruncate(file_.get(), static_cast<off_t>(size * sizeof(Item))) != 0) test::throw_errno("ftruncate");
    void* memory = mmap(nullptr, size * sizeof(Item), PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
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
  [[nodiscard]] std::string path() const {
    return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file_.get());
  }

 private:
  test::Fd file_;
  std::span<Item> items_;
};

// Where a round's workers count their grants and show each other what they hold.
class Scoreboard {
 public:
  // While probing, a holder dawdles, so that a lock that lets two in is caught at once and not by luck.
  enum class Phase : std::uint64_t { probing, warming, timing, stopping };

  struct Totals {
    std::uint64_t connected = 0;
    std::uint64_t cycles = 0;
    std::uint64_t hand_overs = 0;
    std::uint64_t overlaps = 0;
  };

  Scoreboard(std::size_t workers, std::size_t names) : workers_(workers), names_(names), waits_(workers) {}

  void mark_connected(std::size_t worker) { workers_[worker].connected = 1; }

  // For a worker in another program, which keeps its own score.
  [[nodiscard]] std::vector<std::string> paths() const { return {workers_.path(), names_.path()}; }
  void add_wait(std::size_t worker, std::chrono::nanoseconds wait) { waits_[worker].add(wait); }

  // The critical section. It counts an overlap if another worker is inside it for the same name. It makes
  // one locked operation, since it runs a million times a second.
  void visit(std::size_t worker, std::size_t name) {
    WorkerSlot& mine = workers_[worker];
    NameSlot& lock = names_[name];
    const std::size_t me = worker + 1;
    if (lock.inside.exchange(me) != nobody) count(mine.overlaps);
    if (lock.last_holder.load(relaxed) != me) count(mine.hand_overs);
    lock.last_holder.store(me, relaxed);
    if (mine.phase == Phase::probing) std::this_thread::sleep_for(std::chrono::microseconds(100));
    count(mine.cycles);
    if (lock.inside != me) count(mine.overlaps);
    lock.inside.store(nobody, std::memory_order_release);
  }

  // A wait that spans the start or the end of the timing counts too, or a starved worker would not show.
  void note_wait(std::size_t worker, Waits::Clock::time_point asked, Waits::Clock::time_point granted) {
    const WorkerSlot& mine = workers_[worker];
    if (mine.phase < Phase::timing) return;
    const Waits::Clock::time_point start = std::max(asked, mine.timing_since);
    if (granted >= start) waits_[worker].add(granted - start);
  }

  [[nodiscard]] bool stopping(std::size_t worker) const { return workers_[worker].phase == Phase::stopping; }

  void enter(Phase phase) {
    for (WorkerSlot& worker : workers_) {
      if (phase == Phase::timing) worker.timing_since = Waits::Clock::now();
      worker.phase = phase;
    }
  }

  // For each worker.
  [[nodiscard]] std::vector<std::uint64_t> grants() const {
    std::vector<std::uint64_t> counts;
    for (const WorkerSlot& worker : workers_) counts.push_back(worker.cycles);
    return counts;
  }

  // Only once the workers have finished.
  [[nodiscard]] Waits waits() const {
    Waits all;
    for (const Waits& one : waits_) all.add(one);
    return all;
  }

  [[nodiscard]] Totals totals() const {
    Totals sum;
    for (const WorkerSlot& worker : workers_) {
      sum.connected += worker.connected;
      sum.cycles += worker.cycles;
      sum.hand_overs += worker.hand_overs;
      sum.overlaps += worker.overlaps;
    }
    return sum;
  }

 private:
  static constexpr std::size_t cache_line = 64;
  static constexpr std::size_t nobody = 0;
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;

  // For a counter that has one writer.
  static void count(std::atomic<std::uint64_t>& counter) {
    counter.store(counter.load(relaxed) + 1, relaxed);
  }

  // worker.py takes each of these two for eight words, in this order.
  struct alignas(cache_line) WorkerSlot {
    std::atomic<std::uint64_t> connected;
    std::atomic<Phase> phase;
    Waits::Clock::time_point timing_since;
    std::atomic<std::uint64_t> cycles;
    std::atomic<std::uint64_t> hand_overs;
    std::atomic<std::uint64_t> overlaps;
  };

  struct alignas(cache_line) NameSlot {
    std::atomic<std::size_t> inside;
    std::atomic<std::size_t> last_holder;
  };

  SharedArray<WorkerSlot> workers_;
  SharedArray<NameSlot> names_;
  SharedArray<Waits> waits_;
};

}  // namespace baton::bench
