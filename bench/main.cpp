#include <fmt/core.h>
#include <sysexits.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <fstream>
#include <set>

#include "bench/driver.h"
#include "bench/interrupt.h"
#include "bench/report.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/net/address.h"
#include "tests/support/harness/files.h"

namespace baton::bench {
namespace {

using namespace std::chrono_literals;

struct Arguments {
  std::string seconds = "2";
  int rounds = 5;
  int holds = 1'000'000;
  std::vector<std::string> only;
  std::vector<std::string> systems;
  std::optional<std::string> broker;
  bool no_skip = false;
  std::string json;
  std::string svg;
};

std::string choices() {
  std::string text = "Workloads:\n";
  for (const Workload& workload : all_workloads()) {
    text += fmt::format("  {:<10} {}\n{:12}", workload.name, workload.description, "");
    for (const std::string_view peer : workload.peers) text += fmt::format(" {}", peer);
    text += "\n";
  }
  text += "Trials of a pair with a witness, in sync and async:\n";
  for (const Trial& trial : all_trials()) text += fmt::format("  {:<10} {}\n", trial.name, trial.description);
  text += "Trials at scale, where a stall is another client's longest acquire:\n";
  for (const ScaleTrial& trial : all_scale_trials())
    text += fmt::format("  {:<10} {}\n", trial.name, trial.description);
  text += "Systems:\n";
  for (const Peer& peer : all_peers()) text += fmt::format("  {:<15} {}\n", peer.name, peer.method);
  return text;
}

void describe(CLI::App& app, Arguments& arguments) {
  app.set_version_flag("--version", "baton-bench " BATON_VERSION);
  app.add_option("--seconds", arguments.seconds,
                 "How long to time each workload on each system, in each round")
      ->type_name("DURATION")
      ->capture_default_str();
  app.add_option("--rounds", arguments.rounds, "How many rounds to take the median of")
      ->transform([](const std::string& text) { return std::string(trim(text)); })
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--holds", arguments.holds, "How many locks one client holds in the trials")
      ->transform([](const std::string& text) { return std::string(trim(text)); })
      ->check(CLI::Range(1, static_cast<int>(limits::claims_per_session)))
      ->capture_default_str();
  app.add_option("--only", arguments.only, "Run only these workloads or trials")->type_name("WORK,...");
  app.add_option("--systems", arguments.systems, "Run the workloads on only these systems")
      ->type_name("NAME,...");
  app.add_option("--broker", arguments.broker,
                 "Load your own broker or group, with any BATON_KEY and BATON_BROKER_KEY")
      ->type_name("ADDR,...");
  app.add_flag("--no-skip", arguments.no_skip, "Fail if a system is not installed");
  app.add_option("--json", arguments.json, "Write the results as JSON too; with -, in place of the table")
      ->type_name("FILE");
  app.add_option("--svg", arguments.svg, "Draw the workloads' rates")->type_name("FILE");
  app.footer(choices() +
             "\nExamples:\n"
             "  baton-bench --json results.json --svg chart.svg\n"
             "  baton-bench --only contended --systems baton,postgres --seconds 1 --rounds 3\n"
             "  baton-bench --broker 127.0.0.1:7411 --systems baton\n"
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

std::set<std::string> names_in(const std::vector<std::string>& lists) {
  std::set<std::string> names;
  for (const std::string& list : lists) {
    for (const std::string& name : split_list(list)) names.insert(lower_case(name));
  }
  return names;
}

void refuse_unknown(std::string_view flag, const std::set<std::string>& unknown, std::string_view kind) {
  if (unknown.empty()) return;
  throw std::invalid_argument(
      fmt::format("{}: {} is no {}.\n{}", flag, quoted(*unknown.begin()), kind, trim(choices())));
}

// The trials start brokers of their own, so --broker and --systems leave them out unless they are named.
void choose_work(const Arguments& arguments, Plan& plan) {
  std::set<std::string> wanted = names_in(arguments.only);
  const bool all = wanted.empty();
  const bool all_with_trials = all && !arguments.broker && arguments.systems.empty();
  plan.workloads = all ? all_workloads() : choose(all_workloads(), wanted);
  plan.trials = all_with_trials ? all_trials() : choose(all_trials(), wanted);
  plan.scale_trials = all_with_trials ? all_scale_trials() : choose(all_scale_trials(), wanted);
  refuse_unknown("--only", wanted, "workload or trial");
  if (arguments.broker && !(plan.trials.empty() && plan.scale_trials.empty())) {
    throw std::invalid_argument("the trials start brokers of their own: run them without --broker");
  }
}

std::vector<std::string> own_brokers(const Arguments& arguments) {
  if (!arguments.broker) return {};
  std::vector<std::string> brokers = split_list(*arguments.broker);
  if (brokers.empty()) throw std::invalid_argument("--broker needs an address, such as 127.0.0.1:7411");
  for (std::string& broker : brokers) broker = Address::parse(broker).text();
  return brokers;
}

void choose_systems(const Arguments& arguments, Plan& plan) {
  std::set<std::string> wanted = names_in(arguments.systems);
  plan.peers = all_peers(own_brokers(arguments));
  if (!wanted.empty()) plan.peers = choose(plan.peers, wanted);
  refuse_unknown("--systems", wanted, arguments.broker ? "system that goes with --broker" : "system");
  std::erase_if(plan.peers, [&](const Peer& peer) {
    return std::ranges::none_of(plan.workloads, [&](const Workload& one) { return one.includes(peer.name); });
  });
  if (plan.peers.empty() && !plan.workloads.empty()) {
    throw std::invalid_argument("none of --systems takes part in those workloads: --help lists which do");
  }
}

Plan make_plan(const Arguments& arguments) {
  Plan plan{.rounds = arguments.rounds,
            .span = parse_duration(arguments.seconds),
            .holds = static_cast<std::size_t>(arguments.holds),
            .may_skip = !arguments.no_skip};
  choose_work(arguments, plan);
  choose_systems(arguments, plan);
  if (plan.span < 10ms || plan.span > 1h) throw std::invalid_argument("--seconds must be from 10ms to 1h");
  if (!arguments.svg.empty() && plan.workloads.empty()) {
    throw std::invalid_argument("--svg draws workloads, and --only names none");
  }
  return plan;
}

// Before the run, so that a mistyped path wastes none of it.
void check_writable(const std::string& path) {
  if (path.empty() || std::ofstream(path, std::ios::app)) return;
  throw std::invalid_argument(fmt::format("cannot write {}: {}", quoted(path), errno_text(errno)));
}

void report(const Arguments& arguments, const Plan& plan, const Results& results) {
  if (arguments.json == "-") {
    fmt::print("{}", as_json(plan, results));
  } else {
    print_table(plan, results);
    if (!arguments.json.empty()) test::write_file(arguments.json, as_json(plan, results));
  }
  if (!arguments.svg.empty()) test::write_file(arguments.svg, as_svg(plan, results));
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write the results: " + errno_text(errno));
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
  if (arguments.json != "-") check_writable(arguments.json);
  check_writable(arguments.svg);
  catch_interrupts();
  report(arguments, plan, run_plan(plan));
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
