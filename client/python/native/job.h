// Calls that go on while Python waits on a descriptor. The library's threads never touch Python or its GIL,
// and the binding never lets go of the GIL. So no thread can be caught in C++ by the interpreter's exit.
#pragma once

#include <baton/lock.h>
#include <unistd.h>

#include <functional>
#include <mutex>
#include <vector>

#include "common/system/posix.h"

namespace pybind11 {
class object;
}

namespace baton::python {

// Runs later, with the GIL, to convert a result or throw an error. It owns no Python object. Empty is None.
using Result = std::function<pybind11::object()>;

// The numbers of the jobs that have finished. Its descriptor is readable while there are any.
class Mailbox {
 public:
  [[nodiscard]] int fd() const { return bell_.fd(); }
  void post(std::uint64_t job);
  std::vector<std::uint64_t> take();

 private:
  Doorbell bell_;
  std::mutex mutex_;
  std::vector<std::uint64_t> finished_;
};

// One call. A result that Python never takes is destroyed, and a lock in it is thereby released.
class Job {
 public:
  using Work = std::function<Result()>;

  Job(std::shared_ptr<Mailbox> mailbox, std::uint64_t number);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { abandon(); }

  // Start it in one of these three ways. The first takes a thread until `work` returns, and is only for
  // closing a client and starting a test broker.
  void run(Work work);
  [[nodiscard]] std::function<void(Result)> finisher() const;
  void finish_on(const std::stop_token& signal);

  [[nodiscard]] std::stop_token cancellation() const { return cancel_.get_token(); }
  void cancel();

  // Cancels it, and gives up its result.
  void abandon();

  [[nodiscard]] bool done() const;
  Result take();

 private:
  struct State;
  using Trigger = std::stop_callback<std::function<void()>>;

  const pid_t creator_ = getpid();
  std::shared_ptr<State> state_;
  std::stop_source cancel_;
  std::unique_ptr<Trigger> trigger_;
};

}  // namespace baton::python
