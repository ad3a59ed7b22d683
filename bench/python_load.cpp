#include "bench/python_load.h"

#include <sstream>

#include "bench/peers/server.h"

namespace baton::bench {

std::optional<std::string> lack_of_python() {
  if (test::run({"python3", "-c", "import baton, redis.asyncio, hiredis"}).code == 0) return std::nullopt;
  return "python3 needs the packages baton, redis and hiredis: scripts/bench sets that up";
}

void generate_python_load(const Service& service, const Workload& workload, const std::string& name_prefix,
                          Scoreboard& board, std::size_t worker) {
  const std::size_t first_name = workload.style == Style::one_name ? 0 : worker * workload.names;
  std::vector<std::string> command = board.paths();
  command.insert(command.begin(), {"python3", program_beside_this("baton-bench-worker.py")});
  command.insert(command.end(),
                 {std::to_string(worker), workload.language == Language::asyncio ? "async" : "blocking",
                  name_prefix, std::to_string(first_name), std::to_string(workload.names)});
  std::ranges::copy(service.python_arguments(), std::back_inserter(command));
  test::Process python(command);
  // Seldom, so as to take no time from the workers.
  while (python.running()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  if (python.exit_code() != 0) throw std::runtime_error("the Python worker failed:\n" + python.err());
  std::istringstream waits(python.out());
  for (std::int64_t wait = 0; waits >> wait;) board.add_wait(worker, std::chrono::nanoseconds(wait));
}

}  // namespace baton::bench
