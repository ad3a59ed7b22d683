#include "bench/workers.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "bench/interrupt.h"
#include "tests/support/harness/eventually.h"
#include "tests/support/harness/fd.h"

namespace baton::bench {

Workers::Worker::Worker(const std::function<void()>& work) : pid_(fork()) {
  if (pid_ < 0) test::throw_errno("fork");
  if (pid_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Ctrl-C is the driver's to handle.
  (void)std::signal(SIGINT, SIG_IGN);
  // _exit, because the destructors on this stack would stop the parent's servers.
  try {
    work();
    _exit(0);
  } catch (const std::exception& error) {
    fmt::print(stderr, "baton-bench: worker: {}\n", error.what());
    _exit(1);
  }
}

Workers::Worker::~Worker() {
  if (finished_) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Workers::Worker::finished() {
  if (!finished_) finished_ = waitpid(pid_, &status_, WNOHANG) == pid_;
  if (WIFSIGNALED(status_))
    throw std::runtime_error(fmt::format("a worker died of signal {}", WTERMSIG(status_)));
  if (status_ != 0) throw std::runtime_error("a worker failed");
  return finished_;
}

bool Workers::all_finished() {
  throw_if_interrupted();
  bool all = true;
  for (Worker& worker : workers_) all = worker.finished() && all;
  return all;
}

void Workers::let_run(Duration span) {
  const Time end = BootClock::now() + span;
  for (Time now = BootClock::now(); now < end; now = BootClock::now()) {
    std::this_thread::sleep_for(std::min<Duration>(end - now, std::chrono::milliseconds(100)));
    all_finished();
  }
}

void Workers::await(const std::string& what, const std::function<bool()>& condition) {
  test::await(what, [&] {
    all_finished();
    return condition();
  });
}

void Workers::await_finish() {
  test::await("the workers to finish", [&] { return all_finished(); });
}

}  // namespace baton::bench
