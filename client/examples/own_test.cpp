// A test with a broker of its own. Usage: example_own_test, with batond in PATH

#include <baton/baton.h>
#include <baton/testing.h>

#include <iostream>

int main() try {
  baton::TestBroker broker;
  baton::Client first({.brokers = {broker.address()}});
  baton::Client second({.brokers = {broker.address()}});

  const baton::Lock lock = first.acquire("report");
  if (second.try_acquire("report")) return 1;
  std::cout << "the second client was kept out\n";
} catch (const baton::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
