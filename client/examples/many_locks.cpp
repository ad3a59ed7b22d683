// Many acquires in flight on one connection. Usage: example_many_locks [ADDRESS]

#include <baton/baton.h>

#include <iostream>
#include <latch>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  const std::string address = argc > 1 ? argv[1] : "127.0.0.1:7411";
  constexpr int jobs = 100;
  std::latch finished(jobs);
  int granted = 0;  // Callbacks run one at a time.
  baton::Client client({.brokers = {address}});

  for (int job = 0; job < jobs; ++job) {
    client.acquire_async("job/" + std::to_string(job), {.timeout = 10s}, [&](baton::AcquireResult result) {
      if (result) {
        baton::Lock lock = result.take();  // Move it elsewhere to hold it for longer.
        ++granted;
      } else {
        std::cerr << result.error()->what() << "\n";
      }
      finished.count_down();
    });
  }
  finished.wait();

  std::cout << granted << " of " << jobs << " granted\n";
  return granted == jobs ? 0 : 1;
} catch (const baton::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
