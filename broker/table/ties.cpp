#include "broker/table/ties.h"

#include <algorithm>
#include <bit>
#include <span>

namespace baton::broker {
namespace {

// Drops most stakes that are their owner's only one, and no other, far faster than sorting would.
void sift(std::vector<Stake>& stakes) {
  const int bits = static_cast<int>(std::bit_width(stakes.size())) + 5;
  const auto slot = [bits](const Stake& stake) {
    constexpr std::uint64_t scatter = 0x9e37'79b9'7f4a'7c15;
    return (stake.owner.first * scatter + stake.owner.second) * scatter >> (64 - bits);
  };
  std::vector<bool> once(std::size_t{1} << bits);
  std::vector<bool> twice(once.size());
  for (const Stake& stake : stakes) (once[slot(stake)] ? twice : once)[slot(stake)] = true;
  std::erase_if(stakes, [&](const Stake& stake) { return !twice[slot(stake)]; });
}

Ties all_ties_in(const LockTable& table) {
  Ties ties;
  std::vector<Stake> stakes;
  stakes.reserve(table.waits() + table.contended().size());
  for (const Entry* entry : table.contended()) {
    if (first_wait(*entry) == nullptr) continue;
    const auto name = static_cast<std::uint32_t>(entry->waiters->index);
    for (Claim* hold = entry->first_holder; hold != nullptr; hold = hold->next_holder) {
      if (hold->owner != 0) stakes.push_back({owner_of(*hold), hold, name, true});
    }
    for (const auto& [place, wait] : entry->waiters->queue) {
      if (counts(*wait) && wait->owner != 0) stakes.push_back({owner_of(*wait), wait, name, false});
      if (wait->sibling != wait) ties.names.push_back(entry);
    }
  }
  sift(stakes);
  std::ranges::sort(stakes, {}, &Stake::owner);
  for (std::size_t index = 0; index < stakes.size(); ++index) {
    const auto has_same_owner = [&](std::size_t other) {
      return other < stakes.size() && stakes[other].owner == stakes[index].owner;
    };
    if (has_same_owner(index - 1) || has_same_owner(index + 1)) ties.stakes.push_back(stakes[index]);
  }
  return ties;
}

// Every cycle has an owner that waits while it is in another's way. Plain contention has none.
bool any_holder_waits(const Ties& ties) {
  return std::ranges::adjacent_find(ties.stakes, [](const Stake& a, const Stake& b) {
           return a.owner == b.owner && a.is_hold != b.is_hold;
         }) != ties.stakes.end();
}

// Drops the queues that are sure to play out, so that a long chain of waits costs little. A queue plays out
// if each of its holders waits for nothing, or only in a queue that plays out. An owner with several waits,
// and a wait for several names, are left to the full search.
void drop_chains(Ties& ties, std::size_t names) {
  constexpr std::uint32_t none = UINT32_MAX;
  struct Follower {
    std::uint32_t name;  // A holder of this name waits in the queue whose follower it is.
    std::uint32_t next;
  };
  std::vector<Follower> followers;
  std::vector<std::uint32_t> first_follower(names, none);
  std::vector<std::uint32_t> obstacles(names);
  for (const Entry* entry : ties.names) obstacles[entry->waiters->index] = 1;

  for (auto first = ties.stakes.begin(); first != ties.stakes.end();) {
    const auto last = std::find_if(first, ties.stakes.end(),
                                   [&](const Stake& stake) { return stake.owner != first->owner; });
    const std::span<const Stake> owned(std::exchange(first, last), last);
    const auto waits = std::ranges::count(owned, false, &Stake::is_hold);
    if (waits == 0) continue;
    const std::uint32_t awaited = std::ranges::find(owned, false, &Stake::is_hold)->name;
    for (const Stake& stake : owned) {
      if (stake.is_hold || waits > 1) ++obstacles[stake.name];
      if (!stake.is_hold || waits > 1) continue;
      followers.push_back(
          {stake.name, std::exchange(first_follower[awaited], static_cast<std::uint32_t>(followers.size()))});
    }
  }

  std::vector<std::uint32_t> clear;
  for (std::uint32_t name = 0; name < names; ++name) {
    if (obstacles[name] == 0) clear.push_back(name);
  }
  while (!clear.empty()) {
    const std::uint32_t name = clear.back();
    clear.pop_back();
    for (std::uint32_t index = first_follower[name]; index != none; index = followers[index].next) {
      if (--obstacles[followers[index].name] == 0) clear.push_back(followers[index].name);
    }
  }
  std::erase_if(ties.stakes, [&obstacles](const Stake& stake) { return obstacles[stake.name] == 0; });
}

}  // namespace

Ties ties_in(const LockTable& table) {
  Ties ties = all_ties_in(table);
  if (!any_holder_waits(ties)) return {};
  drop_chains(ties, table.contended().size());
  return ties;
}

}  // namespace baton::broker
