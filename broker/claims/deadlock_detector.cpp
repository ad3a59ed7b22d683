#include "broker/claims/deadlock_detector.h"

#include <fmt/core.h>

#include <span>

#include "broker/table/deadlock.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

// Few waits last this long, so the search stays off the path of ordinary contention.
constexpr Duration deadlock_search_delay = 250ms;

// The description of a cycle spells out this many steps.
constexpr std::size_t longest_cycle_named = 100;

std::string describe_cycle(const Cycle& cycle, const Sessions& sessions) {
  const auto who = [&sessions](const Claim& claim) {
    return quoted(sessions.at(claim.session).record().label);
  };
  std::string text = "deadlock: " + who(*cycle.front().wait);
  for (const auto& [wait, hold] : std::span(cycle).first(std::min(cycle.size(), longest_cycle_named))) {
    const bool direct = hold->entry == wait->entry;
    text += fmt::format("{} waits for {}{}, held by {}", wait == cycle.front().wait ? "" : ", which",
                        quoted(wait->entry->name),
                        direct ? "" : " behind a wait for " + quoted(hold->entry->name), who(*hold));
  }
  if (cycle.size() > longest_cycle_named) text += fmt::format(", and so on through {} owners", cycle.size());
  return text;
}

}  // namespace

// A search reads every wait, so the more there are, the rarer it is.
void DeadlockDetector::suspect(GroupTime now) {
  const Duration delay =
      std::clamp<Duration>(5us * table_.waits(), deadlock_search_delay, 3 * deadlock_search_delay);
  search_at_ = std::min(search_at_, now + delay);
}

std::vector<Deadlock> DeadlockDetector::search() {
  search_at_ = group_never;
  std::vector<Deadlock> deadlocks;
  for (const Cycle& cycle : find_deadlocks(table_))
    deadlocks.push_back(
        {cycle.front().wait->session, cycle.front().wait->id, describe_cycle(cycle, sessions_)});
  return deadlocks;
}

}  // namespace baton::broker
