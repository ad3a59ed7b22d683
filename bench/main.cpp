#include <fmt/core.h>
#include <sysexits.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <set>

#include "bench/driver.h"
#include "bench/interrupt.h"
#include "bench/report.h"
#include "common/limits.h"
#include "common/text.h"

namespace baton::bench {
namespace {

using namespace std::chrono_literals;

struct Arguments {
  std::string seconds = "2";
  int rounds = 5;
  int holds = 1'000'000;
  std::vector<std::string> only;
  bool json = false;
};

std::string choices() {
  std::string text = "Workloads:\n";
  for (const Workload& workload : all_workloads()) {
    text += fmt::format("  {:<10} {}\n", workload.name, workload.description);
  }
  text += "Trials of a pair with a witness, in sync and async:\n";
  for (const Trial& trial : all_trials()) text += fmt::format("  {:<10} {}\n", trial.name, trial.description);
  text += "Peers:\n";
  for (const Peer& peer : all_peers()) text += fmt::format("  {:<10} {}\n", peer.name, peer.method);
  return text;
}

void describe(CLI::App& app, Arguments& arguments) {
  app.set_version_flag("--version", "baton-bench " BATON_VERSION);
  app.add_option("--seconds", arguments.seconds, "How long to time each workload on each peer, in each round")
      ->type_name("DURATION")
      ->capture_default_str();
  app.add_option("--rounds", arguments.rounds, "How many rounds to take the median of")
      ->transform([](const std::string& text) { return std::string(trim(text)); })
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--holds", arguments.holds,
                 "How many locks one client holds in the joining and leaving trials")
      ->transform([](const std::string& text) { return std::string(trim(text)); })
      ->check(CLI::Range(1, static_cast<int>(limits::claims_per_session)))
      ->capture_default_str();
  app.add_option("--only", arguments.only, "Run only these workloads, trials or peers")
      ->type_name("NAME,...");
  app.add_flag("--json", arguments.json, "Print JSON in place of the table");
  app.footer(choices() +
             "\nExamples:\n"
             "  baton-bench\n"
             "  baton-bench --only contended --seconds 5 --json\n"
             "  baton-bench --only batch,baton --rounds 1\n"
             "  baton-bench --only killed,frozen,switchover --rounds 20\n"
             "\nIt fails on two holders, a lost hold, a falling token or a false failover, and not for a "
             "missed target.");
}

// Moves the names of `all` out of `wanted`, and returns those items.
template <class Item>
std::vector<Item> choose(const std::vector<Item>& all, std::set<std::string>& wanted) {
  std::vector<Item> chosen;
  for (const Item& item : all) {
    if (wanted.erase(std::string(item.name)) != 0) chosen.push_back(item);
  }
  return chosen;
}

// Where --only names none of a kind, all of that kind are wanted. Workloads and trials are one kind.
void fill_in(Plan& plan) {
  if (plan.peers.empty()) plan.peers = all_peers();
  if (!plan.workloads.empty() || !plan.trials.empty()) return;
  plan.workloads = all_workloads();
  for (const Peer& peer : plan.peers) {
    if (peer.name == subject) plan.trials = all_trials();
  }
}

Plan make_plan(const Arguments& arguments) {
  std::set<std::string> wanted;
  for (const std::string& list : arguments.only) {
    for (const std::string& name : split_list(list)) wanted.insert(lower_case(name));
  }
  Plan plan{.peers = choose(all_peers(), wanted),
            .workloads = choose(all_workloads(), wanted),
            .trials = choose(all_trials(), wanted),
            .rounds = arguments.rounds,
            .span = parse_duration(arguments.seconds),
            .holds = static_cast<std::size_t>(arguments.holds)};
  fill_in(plan);
  if (!wanted.empty()) {
    throw std::invalid_argument(fmt::format("--only: {} is no workload, trial or peer.\n{}",
                                            quoted(*wanted.begin()), trim(choices())));
  }
  if (plan.span < 10ms || plan.span > 1h) throw std::invalid_argument("--seconds must be from 10ms to 1h");
  return plan;
}

int run(int argc, char** argv) {
  CLI::App app("Starts Baton and other lock services on loopback, and times them side by side.",
               "baton-bench");
  app.option_defaults()->ignore_case();
  Arguments arguments;
  describe(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : EX_USAGE;
  }

  const Plan plan = make_plan(arguments);
  catch_interrupts();
  const Results results = run_plan(plan);
  (arguments.json ? print_json : print_table)(plan, results);
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write the results: " + errno_text(errno));
  return 0;
}

int fail(const std::exception& error, int exit_code) {
  fmt::print(stderr, "baton-bench: {}\n", error.what());
  return exit_code;
}

}  // namespace
}  // namespace baton::bench

int main(int argc, char** argv) {
  try {
    return baton::bench::run(argc, argv);
  } catch (const baton::bench::Interrupted& interrupt) {
    return 128 + interrupt.signal;
  } catch (const std::invalid_argument& error) {
    return baton::bench::fail(error, EX_USAGE);
  } catch (const std::exception& error) {
    return baton::bench::fail(error, 1);
  }
}
