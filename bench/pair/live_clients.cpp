#include "bench/pair/live_clients.h"

#include <baton/baton.h>
#include <fmt/core.h>

#include <algorithm>
#include <latch>

namespace baton::bench {
namespace {

// A new epoch's tokens start above the old ceiling, far beyond the last that was granted. So while only
// the takers acquire, such a leap tells the new primary's first grant from a late one of the old.
constexpr std::uint64_t new_epoch_leap = 1U << 16;

// In batches, so that no request waits behind the others for as long as the connect timeout.
void acquire_many(Client& client, std::vector<Lock>& locks, std::atomic<std::size_t>& held) {
  constexpr std::size_t batch = 4096;
  for (std::size_t first = 0; first < locks.size(); first += batch) {
    const std::size_t end = std::min(first + batch, locks.size());
    const auto answered = std::make_shared<std::latch>(end - first);
    std::optional<Error> error;
    for (std::size_t index = first; index < end; ++index) {
      client.acquire_async(fmt::format("kept/{}", index), {}, [&, index, answered](AcquireResult result) {
        if (result) {
          locks[index] = result.take();
        } else {
          error = *result.error();
        }
        answered->count_down();
      });
    }
    answered->wait();
    if (error) throw Error(*error);
    held = end;
  }
}

}  // namespace

LiveClients::LiveClients(const std::vector<std::string>& brokers, std::size_t takers, std::size_t holds)
    : board_(takers, 1) {
  workers_.add([&] { hold(brokers, holds); });
  for (std::size_t seen = 0; seen < holds; seen = shared_[0].held) {
    workers_.await("the holder to get its locks", [&] { return shared_[0].held > seen; });
  }
  for (std::size_t taker = 0; taker < takers; ++taker) workers_.add([&] { take_turns(brokers, taker); });
  workers_.await("the workers to take turns", [&] {
    const Scoreboard::Totals totals = board_.totals();
    return totals.connected == takers && totals.cycles > 0;
  });
}

void LiveClients::hold(const std::vector<std::string>& brokers, std::size_t holds) const {
  std::vector<Lock> locks(holds);
  Client client({.brokers = brokers});
  acquire_many(client, locks, shared_[0].held);
  while (!shared_[0].stopping) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  const bool kept = client.check(locks.back().name(), locks.back().token()) &&
                    std::all_of(locks.begin(), locks.end(), [](const Lock& lock) { return lock.held(); });
  if (!kept) throw std::runtime_error("a live holder lost its lock");
}

// The board stays in its probing phase, so a holder dawdles, and the fault most likely finds it inside.
void LiveClients::take_turns(const std::vector<std::string>& brokers, std::size_t taker) {
  Client client({.brokers = brokers});
  client.connect();
  board_.mark_connected(taker);
  while (!shared_[0].stopping) {
    const Lock lock = client.acquire("turns");
    note_grant(lock.token());
    board_.visit(taker, 0);
    if (!lock.held()) throw std::runtime_error("a worker lost the lock during its turn");
  }
}

void LiveClients::note_grant(std::uint64_t token) const {
  Shared& shared = shared_[0];
  const std::uint64_t last = shared.last_token.exchange(token);
  if (token <= last) throw std::runtime_error(fmt::format("token {} came after {}", token, last));
  if (last != 0 && token - last > new_epoch_leap && shared.new_epoch_granted_at.load() == never) {
    shared.new_epoch_granted_at = BootClock::now();
  }
}

void LiveClients::finish() {
  const std::uint64_t enough = board_.totals().hand_overs + 100;
  workers_.await("further turns", [&] { return board_.totals().hand_overs >= enough; });
  shared_[0].stopping = true;
  workers_.await_finish();
  if (board_.totals().overlaps != 0) throw std::runtime_error("two workers held one lock at once");
}

}  // namespace baton::bench
