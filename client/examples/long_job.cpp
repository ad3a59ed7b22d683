// A job that loses its lock if it hangs, and stops if it loses it. Usage: example_long_job [ADDRESS]

#include <baton/baton.h>

#include <iostream>

using namespace std::chrono_literals;

namespace {

// A real store would refuse a token lower than the greatest that it has seen.
void copy_chunk(int chunk, std::uint64_t token) {
  std::cout << "chunk " << chunk << " copied with token " << token << "\n";
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string address = argc > 1 ? argv[1] : "127.0.0.1:7411";
  baton::Client client({.brokers = {address}});

  baton::Lock lock = client.acquire("backup", {.ttl = 30s});
  std::stop_callback on_loss(lock.lost(), [] { std::cerr << "the lock is lost\n"; });
  for (int chunk = 0; chunk < 3 && lock.held(); ++chunk) {
    copy_chunk(chunk, lock.token());
    lock.renew();  // Another 30 seconds, now that there is progress.
  }
  lock.release();  // Throws if the lock was lost on the way.

  std::cout << "backup done\n";
} catch (const baton::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
