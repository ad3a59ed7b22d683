#include "tests/support/distance.h"

#include <sys/socket.h>

#include <array>

namespace baton::test {

Distance::Distance(std::uint16_t target, std::chrono::milliseconds round_trip)
    : target_(target), one_way_(round_trip / 2) {
  for (int index = 0; index < 3; ++index) listeners_.push_back(listen_on(ports_.port(index)));
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Distance::run(const std::stop_token& stop) {
  for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    for (std::size_t index = 0; index < listeners_.size(); ++index) {
      Fd near(accept4(listeners_[index].get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!near) continue;
      Fd far = connect_to(static_cast<std::uint16_t>(target_ + index));
      const Direction delayed{.not_before = Clock::now() + 3 * one_way_};
      if (far) crossings_.push_back({std::move(near), std::move(far), delayed, delayed});
    }
    crossings_.remove_if([this](Crossing& crossing) {
      return !carry(crossing.near, crossing.far, crossing.out) ||
             !carry(crossing.far, crossing.near, crossing.back);
    });
  }
}

// Returns whether the connection still stands.
bool Distance::carry(const Fd& from, const Fd& to, Direction& direction) {
  const Clock::time_point now = Clock::now();
  std::array<char, 16'384> buffer{};
  while (!direction.has_ended) {
    const ssize_t count = recv(from.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count < 0 && errno == EAGAIN) break;
    direction.has_ended = count <= 0;
    const auto due = now + one_way_ + one_way_ * static_cast<int>(jitter_() % 200) / 1000;
    direction.parcels.push_back({std::max(due, direction.not_before),
                                 {buffer.data(), direction.has_ended ? 0 : static_cast<std::size_t>(count)}});
  }
  for (auto& parcels = direction.parcels; !parcels.empty() && parcels.front().due <= now;
       parcels.pop_front()) {
    std::string& bytes = parcels.front().bytes;
    if (bytes.empty()) return false;
    const ssize_t count = send(to.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0) return errno == EAGAIN;
    if (!bytes.erase(0, count).empty()) break;
  }
  return true;
}

}  // namespace baton::test
