#include "broker/table/deadlock.h"

#include <algorithm>
#include <bit>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace baton::broker {
namespace {

using OwnerId = std::pair<wire::SessionId, std::uint64_t>;

OwnerId owner_of(const Claim& claim) { return {claim.session, claim.owner}; }

// A wait whose client is away will be passed over, and a try is about to be answered.
bool counts(const Claim& wait) { return wait.standing == Standing::waiting && !wait.once; }

// A hold or a wait on a name that is waited for.
struct Stake {
  OwnerId owner;
  Claim* claim = nullptr;
};

// Only what ties one queue to another can close a cycle. Any other queue plays out by itself.
struct Ties {
  std::vector<Stake> stakes;        // By owner, of those that have several.
  std::vector<const Entry*> names;  // Of the waits for several names.
};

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

Ties ties_in(const LockTable& table) {
  Ties ties;
  std::vector<Stake> stakes;
  stakes.reserve(table.waits() + table.contended().size());
  for (const Entry* entry : table.contended()) {
    if (first_wait(*entry) == nullptr) continue;
    for (Claim* hold = entry->first_holder; hold != nullptr; hold = hold->next_holder) {
      if (hold->owner != 0) stakes.push_back({owner_of(*hold), hold});
    }
    for (const auto& [place, wait] : entry->waiters->queue) {
      if (counts(*wait) && wait->owner != 0) stakes.push_back({owner_of(*wait), wait});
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
           return a.owner == b.owner && a.claim->holding() != b.claim->holding();
         }) != ties.stakes.end();
}

// Works out which waits would be granted if every owner that is not waiting released its holds.
class QueueForecast {
 public:
  explicit QueueForecast(Ties ties) : to_visit_(std::move(ties.names)) {
    for (const auto& [id, claim] : ties.stakes) {
      if (claim->holding()) continue;
      owners_[id].waits.insert(*claim->place);
      owners_[id].wanted.insert(claim->entry);
    }
    for (const auto& [id, claim] : ties.stakes) {
      if (owners_.contains(id)) to_visit_.push_back(claim->entry);
    }
    std::ranges::sort(to_visit_, {}, [](const Entry* entry) { return entry->waiters->index; });
    to_visit_.erase(std::unique(to_visit_.begin(), to_visit_.end()), to_visit_.end());
    for (const Entry* entry : to_visit_) {
      names_[entry].next = entry->waiters->queue.begin();
      for (const Claim* hold : holders_of(*entry)) keep_if_owner_waits(*hold);
    }
  }

  std::vector<Cycle> run() {
    std::vector<Cycle> cycles;
    for (const Entry* entry : std::vector(to_visit_)) {
      for (play(); head_of(entry) != nullptr; play())
        finish(*cycles.emplace_back(cycle_from(entry)).front().wait, false);
    }
    return cycles;
  }

 private:
  struct Name {
    Queue::const_iterator next;
    std::map<std::uint64_t, const Claim*> holders;  // By key. Only those whose owners are waiting.
  };
  struct Owner {
    Queue waits;
    std::set<const Entry*> wanted;
    std::vector<const Claim*> holds;
  };

  void keep_if_owner_waits(const Claim& hold) {
    const auto owner = owners_.find(owner_of(hold));
    if (owner == owners_.end() || owner->second.waits.empty()) return;
    // An owner that wants yet another permit has probably handed its others to threads that will return them.
    if (is_counted(hold.kind) && owner->second.wanted.contains(hold.entry)) return;
    owner->second.holds.push_back(&hold);
    names_.at(hold.entry).holders[hold.key] = &hold;
  }

  const Claim* head_of(const Entry* entry) {
    for (auto& next = names_.at(entry).next; next != entry->waiters->queue.end(); ++next) {
      if (counts(*next->second) && !victims_.contains(next->second)) return next->second;
    }
    return nullptr;
  }

  const Claim* hold_against(const Claim& wait) {
    const Claim* other = nullptr;
    std::size_t others = 0;
    for (const auto& [key, hold] : names_.at(wait.entry).holders) {
      // An owner never blocks itself: its client re-enters a lock, and its permits may be in other threads.
      if (owner_of(*hold) == owner_of(wait)) continue;
      if (conflicts(hold->kind, wait.kind)) return hold;
      if (!is_counted(wait.kind)) break;
      other = hold;
      ++others;
    }
    return fits_beside(wait.kind, others) ? nullptr : other;
  }

  // The part of `wait` that is behind another wait or against a hold, or null if its turn has come.
  const Claim* blocked_part(const Claim& wait) {
    const Claim* part = &wait;
    do {
      if (head_of(part->entry) != part || hold_against(*part) != nullptr) return part;
      part = part->sibling;
    } while (part != &wait);
    return nullptr;
  }

  void play() {
    while (!to_visit_.empty()) {
      const Claim* head = head_of(to_visit_.back());
      to_visit_.pop_back();
      if (head != nullptr && blocked_part(*head) == nullptr) finish(*head, true);
    }
  }

  void finish(const Claim& wait, bool granted) {
    const auto owner = owners_.find(owner_of(wait));
    const Claim* part = &wait;
    do {
      to_visit_.push_back(part->entry);
      if (owner != owners_.end()) owner->second.waits.erase(part->place->first);
      if (granted) {
        ++names_.at(part->entry).next;
        keep_if_owner_waits(*part);
      } else {
        victims_.insert(part);
      }
      part = part->sibling;
    } while (part != &wait);
    if (owner == owners_.end() || !owner->second.waits.empty()) return;
    for (const Claim* hold : std::exchange(owner->second.holds, {})) {
      names_.at(hold->entry).holders.erase(hold->key);
      to_visit_.push_back(hold->entry);
    }
  }

  // The hold that the head of this queue is stuck behind. Each step leads to an older wait, so it ends.
  const Claim* root_hold(const Entry* entry) {
    for (;;) {
      const Claim* part = blocked_part(*head_of(entry));
      if (head_of(part->entry) == part) return hold_against(*part);
      entry = part->entry;
    }
  }

  Cycle cycle_from(const Entry* entry) {
    Cycle path;
    std::unordered_map<const Claim*, std::size_t> seen;
    for (const Claim* hold = root_hold(entry);;) {
      const Claim* wait = stuck_part_of(owners_.at(owner_of(*hold)));
      if (const auto [at, is_new] = seen.emplace(wait, path.size()); !is_new) {
        path.erase(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(at->second));
        break;
      }
      hold = head_of(wait->entry) == wait ? hold_against(*wait) : root_hold(wait->entry);
      path.push_back({wait, hold});
    }
    const auto older = [](const Blockage& a, const Blockage& b) {
      return a.wait->place->first < b.wait->place->first;
    };
    std::rotate(path.begin(), std::max_element(path.begin(), path.end(), older), path.end());
    return path;
  }

  const Claim* stuck_part_of(const Owner& owner) { return blocked_part(*owner.waits.begin()->second); }

  std::unordered_map<const Entry*, Name> names_;
  std::map<OwnerId, Owner> owners_;
  std::unordered_set<const Claim*> victims_;
  std::vector<const Entry*> to_visit_;
};

}  // namespace

std::vector<Cycle> find_deadlocks(const LockTable& table) {
  Ties ties = ties_in(table);
  return any_holder_waits(ties) ? QueueForecast(std::move(ties)).run() : std::vector<Cycle>{};
}

}  // namespace baton::broker
