#include "bench/round.h"

#include <fmt/core.h>

#include "bench/scoreboard.h"
#include "bench/workers.h"

namespace baton::bench {
namespace {

using namespace std::chrono_literals;

constexpr Duration probe = 50ms;
constexpr Duration warm_up = 100ms;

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

std::uint64_t score(const Scoreboard& board, Unit unit) {
  const Scoreboard::Totals totals = board.totals();
  return unit == Unit::cycles ? totals.cycles : totals.hand_overs;
}

}  // namespace

double run_round(const Service& service, const Workload& workload, Duration span) {
  Scoreboard board(workload.processes, workload.names);
  Workers workers;
  for (std::size_t worker = 0; worker < workload.processes; ++worker) {
    workers.add([&] { work(service, workload, board, worker); });
  }
  workers.await("the workers to connect and get a grant", [&] {
    const Scoreboard::Totals totals = board.totals();
    return totals.connected == workload.processes && totals.cycles > 0;
  });
  workers.let_run(probe);
  board.enter(Scoreboard::Phase::running);
  workers.let_run(warm_up);

  const Time start = BootClock::now();
  const std::uint64_t score_at_start = score(board, workload.unit);
  workers.let_run(span);
  const std::uint64_t scored = score(board, workload.unit) - score_at_start;
  const std::chrono::duration<double> elapsed = BootClock::now() - start;

  board.enter(Scoreboard::Phase::stopping);
  workers.await_finish();
  if (board.totals().overlaps != 0) throw std::runtime_error("two workers held one lock at once");
  return static_cast<double>(scored) / elapsed.count();
}

}  // namespace baton::bench
