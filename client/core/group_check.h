#pragma once

#include "client/core/context.h"

namespace baton::client {

// Notices when a client's list has the primaries of two unrelated groups, each of which would grant the same
// lock. A group that has replaced another, as after a wipe, is no mistake. So two groups count as a conflict
// only when one has answered both before and after the other.
class GroupCheck {
 public:
  explicit GroupCheck(std::vector<std::string> brokers);

  // Returns a link to ask again, if this report disagrees with that link's last one.
  std::optional<Link> note(Link link, const wire::Report& report, Time now);
  void note_down(Link link);

  // No session opens before this time, so that all the brokers that are up have had their say.
  [[nodiscard]] Time settled_at() const;

  // It lasts for as long as both primaries keep answering.
  [[nodiscard]] bool has_conflict(Time now) const { return now < conflict_ends_; }
  [[nodiscard]] Error conflict() const;

 private:
  struct Broker {
    std::string address;
    std::uint64_t group = 0;   // Zero unless it last answered as a primary.
    std::uint64_t report = 0;  // The number of its last report, among those of all the brokers.
    bool is_awaited = true;
  };

  std::vector<Broker> brokers_;
  std::uint64_t reports_ = 0;
  Time awaited_until_ = never;
  std::pair<Link, Link> conflicting_;
  Time conflict_ends_;
};

}  // namespace baton::client
