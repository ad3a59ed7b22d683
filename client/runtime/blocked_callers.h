#pragma once

#include <mutex>

#include "client/runtime/links.h"
#include "client/runtime/wakeups.h"

namespace baton::detail {

using Guard = std::unique_lock<WakingMutex>;

// A thread that waits for the core.
struct Caller {
  bool done = false;
  std::optional<std::size_t> place;  // Among the sleepers, while it is one.
  Wakeup wakeup;
};

// The threads that wait for the core. One of them reads the sockets itself, because each thread between it
// and its grant would add a wake-up to every cycle. The others sleep until that reader has their answer, or
// leaves. Call everything with the mutex.
class BlockedCallers {
 public:
  BlockedCallers(WakingMutex& mutex, Links& links) : mutex_(mutex), links_(links) {}

  [[nodiscard]] bool has_reader() const { return reader_ != nullptr; }

  // Whether some sleepers have their answers, and have yet to run.
  [[nodiscard]] bool is_anyone_waking() const { return waking_ != 0; }

  // Waits without the mutex, and returns the links that have news.
  std::uint64_t read(Caller& caller, Guard& lock, bool spin_first);

  // Sleeps without the mutex. It does not take it again if the caller is done and others are still waking.
  void sleep(Caller& caller, Guard& lock);

  void finish(Caller& caller);

  // Wakes a sleeper to be the reader, and returns false if there is none.
  bool appoint_reader();

 private:
  std::uint64_t wait_for_links(bool spin_first);
  void remove_sleeper(Caller& caller);

  WakingMutex& mutex_;
  Links& links_;
  Spinner spinner_;
  Caller* reader_ = nullptr;
  std::vector<Caller*> sleepers_;
  std::atomic<std::size_t> waking_ = 0;
};

}  // namespace baton::detail
