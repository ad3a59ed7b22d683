// Usage: compatibility_counter BROKER BROKER KEY BROKER_KEY NAME FILE locked|unlocked
//
// Holds NAME throughout. Until its input ends, it adds one to the count in FILE, and prints a dot each time.
// It fails if it loses a lock, or gets a token that is not above the last one in FILE.
#include <baton/baton.h>
#include <poll.h>

#include <fstream>
#include <iostream>
#include <thread>

namespace counter {

using namespace std::chrono_literals;

bool input_has_ended() {
  pollfd input{.fd = 0, .events = POLLIN, .revents = 0};
  return poll(&input, 1, 0) > 0;
}

void add_one(const std::string& path, std::uint64_t token) {
  std::uint64_t count = 0;
  std::uint64_t last_token = 0;
  std::ifstream(path) >> count >> last_token;
  if (token != 0 && token <= last_token) throw std::runtime_error("a token did not rise");
  std::this_thread::sleep_for(2ms);  // Gives a second holder the time to do harm.
  std::ofstream(path) << count + 1 << ' ' << token << '\n';
}

}  // namespace counter

int main(int argc, char** argv) try {
  using namespace std::chrono_literals;
  if (argc != 8) throw std::runtime_error("the usage is at the top of counter.cpp");
  const bool locked = std::string_view(argv[7]) == "locked";
  baton::Client client({.brokers = {argv[1], argv[2]},
                        .session_timeout = 20s,
                        .connect_timeout = 20s,
                        .key = argv[3],
                        .broker_keys = {argv[4]}});
  baton::Lock kept = client.acquire(argv[5]);
  while (!counter::input_has_ended()) {
    baton::Lock turn = locked ? client.acquire("counter") : baton::Lock();
    counter::add_one(argv[6], turn.token());
    turn.release();
    std::cout << '.' << std::flush;
  }
  if (!client.check(kept.name(), kept.token())) throw std::runtime_error("the broker has forgotten a hold");
  kept.release();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
