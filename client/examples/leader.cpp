// Leader election. Usage: example_leader ADDRESS lead OWN_ADDRESS
//                         example_leader ADDRESS follow

#include <baton/baton.h>

#include <iostream>
#include <latch>

namespace {

// A real leader would serve until the token is stopped.
void serve_until(const std::stop_token& lost) {
  std::latch ended(1);
  const std::stop_callback on_loss(lost, [&ended] { ended.count_down(); });
  ended.wait();
}

void lead(baton::Client& client, const std::string& own_address) {
  while (true) {
    const baton::Lock lock = client.acquire("leader", {.value = own_address});
    std::cout << "leading with token " << lock.token() << std::endl;
    serve_until(lock.lost());
    std::cout << "no longer leading" << std::endl;
  }
}

void follow(baton::Client& client) {
  baton::Watch watch = client.watch("leader");
  while (const auto holders = watch.next()) {
    std::cout << (holders->empty() ? "no leader" : "the leader is " + holders->front().value) << std::endl;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool leads = words.size() == 3 && words[1] == "lead";
  if (!leads && (words.size() != 2 || words[1] != "follow")) {
    std::cerr << "usage: example_leader ADDRESS lead OWN_ADDRESS, or example_leader ADDRESS follow\n";
    return 64;
  }
  baton::Client client({.brokers = {words[0]}});
  leads ? lead(client, words[2]) : follow(client);
} catch (const baton::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
