// Usage: baton_faults_worker NAME COUNTER_SOCKET SESSION_TIMEOUT SEED --broker|--majority ADDR...
//
// Adds one to a fenced counter under each of three locks, until it is killed. It prints what it sees as
// the events of history.py.
#include <baton/baton.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <random>
#include <thread>

#include "common/base/time.h"
#include "common/system/posix.h"

namespace {

using namespace std::chrono_literals;
using baton::BootClock;
using baton::Duration;
using baton::Time;

struct Job {
  std::string_view lock;
  Duration shortest_pause;
  Duration longest_pause;
};

// Short holds put a grant or a release in flight when a fault strikes. Long ones are still held when a
// lease ends, which is when a second holder would show.
constexpr std::array<Job, 3> jobs{{{"short", 5ms, 50ms}, {"medium", 100ms, 600ms}, {"long", 1s, 4s}}};

struct Settings {
  std::string name;
  std::string counter_socket;
  Duration session_timeout;
};

std::int64_t micros(Time time) { return time.time_since_epoch().count(); }

// A connection to counter.py.
class Counter {
 public:
  explicit Counter(const std::string& path) : socket_(socket(AF_UNIX, SOCK_SEQPACKET, 0), "socket") {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    if (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      throw std::runtime_error("cannot reach the counter at " + path);
    }
  }

  // The counter's value, or nothing if the token was refused.
  std::optional<std::uint64_t> ask(const std::string& request) {
    std::array<char, 32> reply{};
    if (send(socket_.get(), request.data(), request.size(), 0) < 0 ||
        recv(socket_.get(), reply.data(), reply.size() - 1, 0) <= 0) {
      throw std::runtime_error("the counter has gone");
    }
    if (std::string_view(reply.data()) == "refused") return std::nullopt;
    return std::stoull(reply.data());
  }

 private:
  baton::FileDescriptor socket_;
};

class Worker {
 public:
  Worker(baton::Client& client, const Settings& settings, const Job& job, std::uint64_t seed)
      : client_(client), settings_(settings), job_(job), counter_(settings.counter_socket), random_(seed) {}

  [[noreturn]] void run() {
    for (;;) {
      try {
        take_turn();
      } catch (const baton::Error& error) {
        record("error", BootClock::now(),
               fmt::format(R"("detail":"code {}")", static_cast<int>(error.code())));
        fmt::print(stderr, "{} {}\n", micros(BootClock::now()), error.what());
      }
      std::this_thread::sleep_for(draw(10ms, 200ms));
    }
  }

 private:
  void take_turn() {
    // Some waits time out, so that cancels cross grants.
    baton::AcquireOptions options;
    if (random_() % 4 == 0) options.timeout = draw(0ms, job_.longest_pause);

    const Time asked = BootClock::now();
    const baton::Lock lock = client_.acquire(job_.lock, options);
    record("grant", BootClock::now(), fmt::format(R"("token":{},"asked":{})", lock.token(), micros(asked)));

    const std::string who = fmt::format("{} {} {}", settings_.name, job_.lock, lock.token());
    const std::optional<std::uint64_t> value = counter_.ask("read " + who);
    pause_holding(lock);
    // Even if the hold was lost, as a holder paused just after held() would. The fence must cope.
    if (value) counter_.ask(fmt::format("write {} {}", who, *value + 1));
  }

  void pause_holding(const baton::Lock& lock) {
    const Time end = BootClock::now() + draw(job_.shortest_pause, job_.longest_pause);
    const std::string token = fmt::format(R"("token":{})", lock.token());
    std::optional<Time> seen;
    // The clock is read first, so the lock was held at that time however long a freeze follows.
    for (Time now = BootClock::now(), next_record = now; lock.held(); now = BootClock::now()) {
      seen = now;
      // A holder whose heartbeats go unanswered stays, to see its lease out.
      if (now >= end && lock.remaining() > settings_.session_timeout / 2) break;
      if (now >= next_record) {
        record("held", now, token);
        next_record = now + 100ms;
      }
      std::this_thread::sleep_for(5ms);
    }
    if (seen) record("held", *seen, token);
    if (lock.held()) return;
    record("lost", BootClock::now(), token);
    std::this_thread::sleep_for(draw(0ms, 1s));
  }

  // One write for each line, so that a kill cannot tear it, nor another process split it.
  void record(std::string_view kind, Time at, const std::string& fields) const {
    const std::string line = fmt::format(R"({{"kind":"{}","at":{},"who":"{}","lock":"{}",{}}})"
                                         "\n",
                                         kind, micros(at), settings_.name, job_.lock, fields);
    if (write(STDOUT_FILENO, line.data(), line.size()) != std::ssize(line)) {
      throw std::runtime_error("cannot write the history");
    }
  }

  Duration draw(Duration least, Duration most) {
    return Duration(std::uniform_int_distribution(least.count(), most.count())(random_));
  }

  baton::Client& client_;
  const Settings& settings_;
  Job job_;
  Counter counter_;
  std::mt19937_64 random_;
};

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 6) throw std::invalid_argument("too few arguments: scripts/faults runs this program");
  const Settings settings{words[0], words[1], baton::parse_duration(words[2])};
  std::mt19937_64 seeds(std::stoull(words[3]));

  baton::ClientOptions options{.session_timeout = settings.session_timeout, .label = settings.name};
  (words[4] == "--majority" ? options.majority : options.brokers).assign(words.begin() + 5, words.end());
  baton::Client client(options);

  std::vector<std::jthread> threads;
  threads.reserve(jobs.size());
  for (const Job& job : jobs) {
    threads.emplace_back([&, seed = seeds()] { Worker(client, settings, job, seed).run(); });
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "baton_faults_worker: %s\n", error.what());
  return 1;
}
