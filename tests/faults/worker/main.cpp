// Usage: baton_faults_worker NAME=VALUE...
//
// Takes turns at each of its jobs, in one session, until it is killed.
#include <cstdio>

#include "tests/faults/worker/turns.h"

int main(int argc, char** argv) try {
  const fault_worker::Settings settings = fault_worker::settings_in({argv + 1, argv + argc});
  baton::Client client(settings.client);
  std::random_device seeds;

  std::vector<std::jthread> threads;
  threads.reserve(settings.jobs.size());
  for (const fault_worker::Job& job : settings.jobs) {
    threads.emplace_back([&, seed = seeds()] { fault_worker::Turns(client, settings, job, seed).run(); });
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "baton_faults_worker: %s\n", error.what());
  return 1;
}
