// The ways to ask for a lock. Usage: example_take_turns [ADDRESS]

#include <baton/baton.h>

#include <iostream>

using namespace std::chrono_literals;

int main(int argc, char** argv) try {
  const std::string address = argc > 1 ? argv[1] : "127.0.0.1:7411";
  baton::Client client({.brokers = {address}});

  {
    baton::Lock lock = client.acquire("orders/42");  // Sleeps until it is our turn.
    std::cout << "writing with token " << lock.token() << "\n";
  }  // Released here.

  if (std::optional<baton::Lock> lock = client.try_acquire("report")) {
    std::cout << "nobody else is making the report\n";
  }

  try {
    baton::Lock lock = client.acquire("index", {.timeout = 2s});
    std::cout << "rebuilding the index\n";
  } catch (const baton::Error& error) {
    if (error.code() != baton::ErrorCode::timeout) throw;
    std::cout << "the index is busy\n";
  }
} catch (const baton::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
