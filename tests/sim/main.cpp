#include <getopt.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <csignal>
#include <mutex>
#include <thread>

#include "common/base/text.h"
#include "tests/sim/run.h"

namespace baton::sim {
namespace {

// Fewer could miss a rare path by chance.
constexpr std::uint64_t seeds_to_reach_every_path = 2000;

constexpr const char* usage =
    R"(Usage: baton-sim [--first-seed N] [--seeds K] [--jobs J] [--stop] [--trace | --frames]

Runs Baton's cores over a simulated network, disks and clocks, with faults drawn from each seed, and checks
the promise at every step. It exits 0 only if every seed passes and, with 2000 or more, every rare path is reached.

  --first-seed N  The default is 1
  --seeds K       The default is 2000, or 1 with a trace
  --jobs J        Seeds to run at once. The default is one for each core
  --stop          Stop at the first failure
  --trace         Print each fault, call and log line
  --frames        Print each message too
)";

struct Options {
  std::uint64_t first_seed = 1;
  std::uint64_t seeds = 0;
  std::uint64_t jobs = std::max(std::thread::hardware_concurrency(), 1U);
  bool stop = false;
  Detail detail = Detail::none;
};

[[noreturn]] void refuse(const std::string& why) {
  fmt::print(stderr, "{}See baton-sim --help\n", why.empty() ? "" : "baton-sim: " + why + ". ");
  std::exit(64);
}

std::uint64_t number(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || value < least || value > most)
    refuse(fmt::format("{} is not a whole number from {} to {}", quoted(text), least, most));
  return value;
}

Options parse(int count, char** arguments) {
  constexpr std::array<option, 8> known{{{"first-seed", required_argument, nullptr, 'f'},
                                         {"seeds", required_argument, nullptr, 'k'},
                                         {"jobs", required_argument, nullptr, 'j'},
                                         {"stop", no_argument, nullptr, 's'},
                                         {"trace", no_argument, nullptr, 't'},
                                         {"frames", no_argument, nullptr, 'F'},
                                         {"help", no_argument, nullptr, 'h'}}};
  Options options;
  for (int letter = 0; (letter = getopt_long(count, arguments, "h", known.data(), nullptr)) != -1;) {
    if (letter == '?') refuse("");
    if (letter == 'f') options.first_seed = number(optarg, 0, INT64_MAX);
    if (letter == 'k') options.seeds = number(optarg, 1, INT64_MAX);
    if (letter == 'j') options.jobs = number(optarg, 1, 1024);
    if (letter == 's') options.stop = true;
    if (letter == 't' || letter == 'F') options.detail = letter == 't' ? Detail::events : Detail::frames;
    if (letter != 'h') continue;
    fmt::print("{}", usage);
    std::exit(0);
  }
  if (optind < count) refuse(quoted(arguments[optind]) + " is not an option");
  if (options.detail != Detail::none) options.jobs = 1;
  if (options.seeds == 0) options.seeds = options.detail == Detail::none ? seeds_to_reach_every_path : 1;
  return options;
}

// Ready beforehand, since a signal handler may not format.
thread_local std::string last_words;

void on_crash(int /*signal*/) {
  const bool written = write(STDOUT_FILENO, last_words.data(), last_words.size()) > 0;
  _exit(written ? 1 : 2);
}

class Tally {
 public:
  void add(std::uint64_t seed, const Result& result) {
    const std::scoped_lock lock(mutex_);
    ++seeds_;
    simulated_ += result.simulated;
    for (std::size_t path = 0; path < paths_.size(); ++path) paths_.at(path) += result.paths.at(path);
    if (result.failure.empty()) return;
    if (++failed_ == 1) fmt::print(stderr, "To replay a seed: baton-sim --first-seed {} --trace\n", seed);
    fmt::print("seed {} failed: {} [{}]\n", seed, result.failure, result.plan);
    static_cast<void>(std::fflush(stdout));
  }

  [[nodiscard]] bool has_failure() const { return failed_ != 0; }

  // Returns whether all is well.
  [[nodiscard]] bool report() const {
    std::size_t missed = 0;
    for (std::size_t path = 0; path < paths_.size() && seeds_ >= seeds_to_reach_every_path; ++path) {
      fmt::print("{:>10}  {}\n", paths_.at(path) == 0 ? "NEVER" : std::to_string(paths_.at(path)),
                 path_texts.at(path));
      missed += paths_.at(path) == 0 ? 1 : 0;
    }
    fmt::print("{} seeds: {} passed, {} failed{} ({} simulated)\n", seeds_, seeds_ - failed_, failed_.load(),
               missed == 0 ? "" : fmt::format(", {} rare paths never reached", missed),
               format_duration(simulated_));
    return failed_ + missed == 0;
  }

 private:
  std::mutex mutex_;
  std::uint64_t seeds_ = 0;
  std::atomic<std::uint64_t> failed_ = 0;
  Duration simulated_{};
  PathCounts paths_{};
};

bool run_seeds(const Options& options) {
  Tally tally;
  std::atomic<std::uint64_t> next = 0;
  const auto work = [&] {
    for (std::uint64_t index = 0;
         (index = next++) < options.seeds && !(options.stop && tally.has_failure());) {
      const std::uint64_t seed = options.first_seed + index;
      last_words = fmt::format("seed {} failed: crash: an invariant broke, or the program crashed\n", seed);
      tally.add(seed, run_seed(seed, options.detail));
    }
  };
  std::vector<std::jthread> threads;
  while (threads.size() < options.jobs) threads.emplace_back(work);
  threads.clear();
  return tally.report();
}

}  // namespace
}  // namespace baton::sim

int main(int count, char** arguments) {
  for (const int signal : {SIGABRT, SIGSEGV}) static_cast<void>(std::signal(signal, baton::sim::on_crash));
  return baton::sim::run_seeds(baton::sim::parse(count, arguments)) ? 0 : 1;
}
