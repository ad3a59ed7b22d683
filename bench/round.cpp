#include "bench/round.h"

#include "bench/cpu_meter.h"
#include "bench/load.h"
#include "bench/scoreboard.h"
#include "bench/workers.h"

namespace baton::bench {
namespace {

using namespace std::chrono_literals;

constexpr Duration probe = 50ms;
constexpr Duration warm_up = 100ms;

std::uint64_t score(const Scoreboard& board, Unit unit) {
  const Scoreboard::Totals totals = board.totals();
  return unit == Unit::cycles ? totals.cycles : totals.hand_overs;
}

std::optional<double> fairness_between(const std::vector<std::uint64_t>& before,
                                       std::vector<std::uint64_t> after) {
  for (std::size_t worker = 0; worker < after.size(); ++worker) after[worker] -= before[worker];
  const auto [fewest, most] = std::ranges::minmax(after);
  if (after.size() == 1 || most == 0) return std::nullopt;
  return static_cast<double>(fewest) / static_cast<double>(most);
}

// All but the waits, which can be read only when the workers have finished.
Measurement time_workers(const Service& service, Unit unit, Scoreboard& board, Workers& workers,
                         Duration span) {
  const CpuMeter meter(service.servers());
  board.enter(Scoreboard::Phase::timing);
  const Time start = BootClock::now();
  const std::uint64_t score_at_start = score(board, unit);
  const std::vector<std::uint64_t> grants_at_start = board.grants();
  workers.let_run(span);
  const auto scored = static_cast<double>(score(board, unit) - score_at_start);
  const std::chrono::duration<double> elapsed = BootClock::now() - start;

  Measurement result{.rate = scored / elapsed.count(),
                     .fairness = fairness_between(grants_at_start, board.grants())};
  const std::chrono::duration<double, std::micro> cpu = meter.used();
  if (scored > 0 && !service.servers().empty()) result.server_cpu = cpu.count() / scored;
  return result;
}

}  // namespace

Measurement run_round(const Service& service, const Workload& workload, Duration span) {
  Scoreboard board(workload.workers(), workload.workers() * workload.names);
  Workers workers;
  for (std::size_t process = 0; process < workload.processes; ++process) {
    workers.add([&] { generate_load(service, workload, board, process); });
  }
  workers.await("the workers to connect and get a grant", [&] {
    const Scoreboard::Totals totals = board.totals();
    return totals.connected == workload.workers() && totals.cycles > 0;
  });
  if (workload.style == Style::one_name) workers.let_run(probe);
  board.enter(Scoreboard::Phase::warming);
  workers.let_run(std::min(warm_up, span));

  Measurement result = time_workers(service, workload.unit, board, workers, span);
  board.enter(Scoreboard::Phase::stopping);
  workers.await_finish();
  if (board.totals().overlaps != 0) throw std::runtime_error("two workers held one lock at once");

  const Waits waits = board.waits();
  result.p50_wait = waits.quantile(0.5);
  result.p99_wait = waits.quantile(0.99);
  result.max_wait = waits.quantile(1);
  return result;
}

}  // namespace baton::bench
