// Readers and writers, permits, and several names at once. Usage: example_share_and_combine [ADDRESS]

#include <baton/baton.h>

#include <iostream>

int main(int argc, char** argv) try {
  const std::string address = argc > 1 ? argv[1] : "127.0.0.1:7411";
  baton::Client client({.brokers = {address}});

  baton::Lock index = client.acquire("index", {.mode = baton::Mode::shared});
  if (index.try_upgrade()) {  // Fails at once if there is another reader.
    std::cout << "rewriting the index with token " << index.token() << "\n";
    index.downgrade();
  }

  baton::Lock gpu = client.acquire("gpus", {.limit = 4});  // One of four permits.

  std::vector<baton::Lock> accounts = client.acquire_all({"account/1", "account/2"});
  std::cout << "moving money from " << accounts[0].name() << " to " << accounts[1].name() << "\n";
} catch (const baton::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
