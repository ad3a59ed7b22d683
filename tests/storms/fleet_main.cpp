// baton-fleet KIND COUNT: many clients or claims in one process, for the storms. It takes its settings from
// BATON_*, says "ready", and answers each line of input with the number of its locks that are lost.
#include <baton/baton.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <iostream>
#include <mutex>
#include <thread>

namespace {

using namespace std::chrono_literals;

class Fleet {
 public:
  void start(const std::string& kind, int count) {
    if (kind == "holders") {
      for (int index = 0; index < count; ++index) locks_.push_back(new_client().acquire(name(index)));
    } else if (kind == "watchers") {
      for (int index = 0; index < count; ++index)
        (void)watches_.emplace_back(new_client().watch("busy")).next();
    } else if (kind == "holds") {
      new_client();
      hold_many(count);
    } else if (kind == "chain") {
      new_client();
      hold_many(count);
      for (int index = 1; index < count; ++index) wait_in_chain(index);
    } else if (kind == "flood") {
      for (int index = 0; index < count * 4096; ++index)
        churn(index < count ? new_client() : clients_.at(index % count), index);
    } else {
      throw std::invalid_argument("no such kind of fleet: " + kind);
    }
  }

  // A new wait makes the broker search for deadlocks again.
  void stir() {
    if (chain_length_ != 0)
      clients_.front().acquire_async(name(0), {.timeout = 50ms}, [](const baton::AcquireResult&) {});
  }

  std::ptrdiff_t lost() {
    const std::scoped_lock guard(mutex_);
    return std::ranges::count_if(locks_, [](const baton::Lock& lock) { return !lock.held(); });
  }

 private:
  static std::string name(int index) { return std::to_string(getpid()) + "/" + std::to_string(index); }

  baton::Client& new_client() {
    baton::ClientOptions options = baton::ClientOptions::from_env();
    options.connect_timeout = 60s;
    return clients_.emplace_back(options);
  }

  void hold_many(int count) {
    std::atomic<int> done = 0;
    for (int index = 0; index < count; ++index) {
      while (index - done > 2000) std::this_thread::sleep_for(1ms);
      clients_.front().acquire_async(name(index), {.owner = name(index)},
                                     [this, &done](baton::AcquireResult result) {
                                       const std::scoped_lock guard(mutex_);
                                       locks_.push_back(result.take());
                                       ++done;
                                     });
    }
    while (done < count) std::this_thread::sleep_for(1ms);
  }

  void wait_in_chain(int index) {
    ++chain_length_;
    clients_.front().acquire_async(name(index - 1), {.owner = name(index)},
                                   [](const baton::AcquireResult&) {});
  }

  static void churn(baton::Client& client, int index) {
    client.acquire_async(name(index), {},
                         [&client, index](const baton::AcquireResult&) { churn(client, index); });
  }

  std::deque<baton::Client> clients_;
  std::deque<baton::Watch> watches_;
  std::mutex mutex_;
  std::deque<baton::Lock> locks_;
  int chain_length_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: baton-fleet KIND COUNT");
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  Fleet fleet;
  fleet.start(argv[1], std::stoi(argv[2]));
  std::cout << "ready" << std::endl;
  for (std::string line; std::getline(std::cin, line);) {
    fleet.stir();
    std::cout << fleet.lost() << std::endl;
  }
  _exit(0);
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  _exit(1);
}
