#include "bench/load.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <future>

#include "bench/peers/server.h"
#include "bench/python_load.h"

namespace baton::bench {
namespace {

// With the driver's process id, so that two runs against one broker are unlikely to meet.
std::string name_prefix() { return fmt::format("bench-{:04x}-", getppid() & 0xffff); }
std::string lock_name(std::size_t index) { return name_prefix() + std::to_string(index); }

void take_in_turn(Connection& connection, Scoreboard& board, std::size_t worker, std::size_t index) {
  const std::string name = lock_name(index);
  while (!board.stopping(worker)) {
    const auto asked = Waits::Clock::now();
    connection.acquire(name);
    board.note_wait(worker, asked, Waits::Clock::now());
    board.visit(worker, index);
    connection.release();
  }
}

// Reading the clock for every grant would show in the rate, so only some of the names are timed.
void keep_in_flight(Connection& connection, Scoreboard& board, std::size_t worker, std::size_t count) {
  constexpr std::size_t timed_one_in = 32;
  std::vector<std::string> names(count);
  for (std::size_t index = 0; index < count; ++index) names[index] = lock_name(worker * count + index);
  std::vector<Waits::Clock::time_point> asked(count, Waits::Clock::now());
  connection.pipeline(names, [&](std::size_t index) {
    board.visit(worker, worker * count + index);
    if (index % timed_one_in == 0) {
      const auto now = Waits::Clock::now();
      board.note_wait(worker, std::exchange(asked[index], now), now);
    }
    return !board.stopping(worker);
  });
}

// Not test::run(), which polls for the end and so would round the time up.
void run_to_end(const std::vector<char*>& argv) {
  const pid_t child = fork();
  if (child < 0) test::throw_errno("fork");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    execvp(argv[0], argv.data());
    _exit(could_not_start);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child) test::throw_errno("waitpid");
  if (status == 0) return;
  const bool started = WEXITSTATUS(status) != could_not_start;
  throw std::runtime_error(fmt::format("{} {}", argv[0], started ? "failed" : "could not be started"));
}

void repeat_command(const Service& service, Scoreboard& board, std::size_t worker) {
  std::vector<std::string> words = service.command(lock_name(worker));
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  board.mark_connected(worker);
  while (!board.stopping(worker)) {
    const auto started = Waits::Clock::now();
    run_to_end(argv);
    board.note_wait(worker, started, Waits::Clock::now());
    board.visit(worker, worker);
  }
}

void drive(Connection& connection, const Workload& workload, Scoreboard& board, std::size_t worker) {
  board.mark_connected(worker);
  if (workload.style == Style::pipelined) return keep_in_flight(connection, board, worker, workload.names);
  take_in_turn(connection, board, worker, workload.style == Style::one_name ? 0 : worker);
}

}  // namespace

void generate_load(const Service& service, const Workload& workload, Scoreboard& board, std::size_t process) {
  if (workload.is_in_python()) return generate_python_load(service, workload, name_prefix(), board, process);
  if (workload.style == Style::command) return repeat_command(service, board, process);
  if (workload.threads == 1) return drive(*service.connect(), workload, board, process);

  std::vector<std::unique_ptr<Connection>> connections;
  while (connections.size() < workload.threads) {
    std::unique_ptr<Connection> shared = connections.empty() ? nullptr : connections.front()->share();
    connections.push_back(shared ? std::move(shared) : service.connect());
  }
  std::vector<std::future<void>> threads(workload.threads);
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    threads[thread] = std::async(std::launch::async, [&, thread] {
      drive(*connections[thread], workload, board, process * workload.threads + thread);
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace baton::bench
