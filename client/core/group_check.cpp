#include "client/core/group_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"

namespace baton::client {
namespace {

// A member that is silent delays a client's first session by this much.
constexpr Duration report_wait = std::chrono::milliseconds(100);

// During a conflict both are asked several times within this.
constexpr Duration conflict_memory = std::chrono::milliseconds(1500);

}  // namespace

GroupCheck::GroupCheck(std::vector<std::string> brokers) {
  for (std::string& address : brokers) brokers_.push_back({std::move(address)});
}

std::optional<Link> GroupCheck::note(Link link, const wire::Report& report, Time now) {
  Broker& broker = brokers_[link];
  const std::uint64_t group = report.primary ? report.epoch.group : 0;
  const bool has_changed = std::exchange(broker.group, group) != group;
  const std::uint64_t previous = std::exchange(broker.report, ++reports_);
  broker.is_awaited = false;
  if (has_changed && (link == conflicting_.first || link == conflicting_.second)) conflict_ends_ = {};
  if (group == 0) return std::nullopt;
  if (awaited_until_ == never) awaited_until_ = now + report_wait;

  std::optional<Link> to_ask;
  for (Link other = 0; other < brokers_.size(); ++other) {
    if (brokers_[other].group == 0 || brokers_[other].group == group) continue;
    if (has_changed) {
      to_ask = other;
      brokers_[other].is_awaited = true;
      awaited_until_ = now + report_wait;
    } else if (brokers_[other].report > previous) {
      conflicting_ = std::minmax(link, other);
      conflict_ends_ = now + conflict_memory;
    }
  }
  return to_ask;
}

void GroupCheck::note_down(Link link) { brokers_[link].is_awaited = false; }

Time GroupCheck::settled_at() const {
  return std::max(std::ranges::any_of(brokers_, &Broker::is_awaited) ? awaited_until_ : Time{},
                  conflict_ends_);
}

Error GroupCheck::conflict() const {
  const Broker& one = brokers_[conflicting_.first];
  const Broker& other = brokers_[conflicting_.second];
  return {
      ErrorCode::invalid_argument,
      fmt::format("{} is the primary of group {:016x}, and {} of the unrelated group {:016x}, so each would "
                  "grant the same lock. List the members of one group only, or use majority mode",
                  escaped(one.address), one.group, escaped(other.address), other.group)};
}

}  // namespace baton::client
