// Pools, rates, running once and adoption. Usage: example_jobs ADDRESS
#include <baton/baton.h>

#include <iostream>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  baton::Client client({.brokers = {argc > 1 ? argv[1] : "127.0.0.1:7411"}});

  client.define("gpus", {.items = {"0", "1", "2", "3"}});
  const baton::Lock gpus = client.acquire("gpus", {.permits = 2, .priority = 10});
  for (const std::string& device : gpus.slots()) std::cout << "training on " << device << "\n";

  client.throttle("api", {.rate = baton::Rate{100, 1min}});

  const bool ran = client.once("invoice", {.once_per = 24h}, [](baton::Lock& lock) {
    std::cout << "sending with token " << lock.token() << "\n";
  });

  const baton::DetachedHold queued = client.acquire_detached("rebuild", {.ttl = 1h});
  const baton::Lock running = client.adopt(queued.handle);  // In the worker.

  std::cout << (ran ? "sent, and " : "") << "rebuilding\n";
  return 0;
} catch (const baton::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
