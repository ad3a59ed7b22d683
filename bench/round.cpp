#include "bench/round.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <list>
#include <thread>

#include "bench/interrupt.h"
#include "bench/scoreboard.h"
#include "tests/support/harness/eventually.h"

namespace baton::bench {
namespace {

using namespace std::chrono_literals;

constexpr Duration probe = 50ms;
constexpr Duration warm_up = 100ms;

// A function running in a forked child, which never outlives this object or this process.
class Worker {
 public:
  explicit Worker(const std::function<void()>& work) : pid_(fork()) {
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
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    if (finished_) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  // Throws if it has failed.
  bool finished() {
    if (!finished_) finished_ = waitpid(pid_, &status_, WNOHANG) == pid_;
    if (WIFSIGNALED(status_))
      throw std::runtime_error(fmt::format("a worker died of signal {}", WTERMSIG(status_)));
    if (status_ != 0) throw std::runtime_error("a worker failed");
    return finished_;
  }

 private:
  pid_t pid_;
  bool finished_ = false;
  int status_ = 0;
};

void work(const Service& service, const Workload& workload, Scoreboard& board, std::size_t worker) {
  std::vector<std::string> names(workload.names);
  for (std::size_t index = 0; index < names.size(); ++index) names[index] = fmt::format("bench/{}", index);
  const std::unique_ptr<Connection> connection = service.connect();
  board.mark_connected(worker);

  if (names.size() > 1) {
    connection->pipeline(names, [&](std::size_t index) {
      board.visit(worker, index);
      return !board.stopping(worker);
    });
    return;
  }
  while (!board.stopping(worker)) {
    connection->acquire(names[0]);
    board.visit(worker, 0);
    connection->release();
  }
}

// True once all have finished. Throws if any has failed, or on an interrupt.
bool check_on(std::list<Worker>& workers) {
  throw_if_interrupted();
  bool all_finished = true;
  for (Worker& worker : workers) all_finished = worker.finished() && all_finished;
  return all_finished;
}

void let_run(std::list<Worker>& workers, Duration span) {
  const Time end = BootClock::now() + span;
  for (Time now = BootClock::now(); now < end; now = BootClock::now()) {
    std::this_thread::sleep_for(std::min<Duration>(end - now, 100ms));
    check_on(workers);
  }
}

std::uint64_t score(const Scoreboard& board, Unit unit) {
  const Scoreboard::Totals totals = board.totals();
  return unit == Unit::cycles ? totals.cycles : totals.hand_overs;
}

}  // namespace

double run_round(const Service& service, const Workload& workload, Duration span) {
  Scoreboard board(workload.processes, workload.names);
  std::list<Worker> workers;
  for (std::size_t worker = 0; worker < workload.processes; ++worker) {
    workers.emplace_back([&] { work(service, workload, board, worker); });
  }
  test::await("the workers to connect and get a grant", [&] {
    check_on(workers);
    const Scoreboard::Totals totals = board.totals();
    return totals.connected == workload.processes && totals.cycles > 0;
  });
  let_run(workers, probe);
  board.enter(Scoreboard::Phase::running);
  let_run(workers, warm_up);

  const Time start = BootClock::now();
  const std::uint64_t score_at_start = score(board, workload.unit);
  let_run(workers, span);
  const std::uint64_t scored = score(board, workload.unit) - score_at_start;
  const std::chrono::duration<double> elapsed = BootClock::now() - start;

  board.enter(Scoreboard::Phase::stopping);
  test::await("the workers to finish", [&] { return check_on(workers); });
  if (board.totals().overlaps != 0) throw std::runtime_error("two workers held one lock at once");
  return static_cast<double>(scored) / elapsed.count();
}

}  // namespace baton::bench
