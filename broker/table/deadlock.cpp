#include "broker/table/deadlock.h"

#include <algorithm>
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

// Of the names that are waited for.
std::set<OwnerId> holding_owners(const LockTable& table) {
  std::set<OwnerId> owners;
  for (const Entry* entry : table.contended()) {
    if (first_wait(*entry) == nullptr) continue;
    for (const Claim* hold : holders_of(*entry)) {
      if (hold->owner != 0) owners.insert(owner_of(*hold));
    }
  }
  return owners;
}

// Every cycle has an owner that waits while it is in another's way. Plain contention has none.
bool any_waits(const LockTable& table, const std::set<OwnerId>& holders) {
  if (holders.empty()) return false;
  for (const Entry* entry : table.contended()) {
    for (const auto& [place, wait] : entry->waiters->queue) {
      if (holders.contains(owner_of(*wait))) return true;
    }
  }
  return false;
}

class Rehearsal {
 public:
  Rehearsal(const LockTable& table, const std::set<OwnerId>& holders) {
    std::vector<std::pair<OwnerId, Claim*>> waits;
    for (const Entry* entry : table.contended()) {
      if (first_wait(*entry) == nullptr) continue;
      names_[entry].next = entry->waiters->queue.begin();
      to_visit_.push_back(entry);
      for (const auto& [place, wait] : entry->waiters->queue) {
        if (counts(*wait) && wait->owner != 0) waits.emplace_back(owner_of(*wait), wait);
      }
    }
    // Most owners have one wait and nothing else, so they never keep a hold, and need no record.
    std::sort(waits.begin(), waits.end());
    for (std::size_t index = 0; index < waits.size(); ++index) {
      const auto& [id, wait] = waits[index];
      const bool has_another = index + 1 < waits.size() && waits[index + 1].first == id;
      if (!has_another && !owners_.contains(id) && !holders.contains(id)) continue;
      owners_[id].waits.insert(*wait->place);
      owners_[id].wanted.insert(wait->entry);
    }
    for (const Entry* entry : to_visit_) {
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
    if (hold.kind.limit != 0 && owner->second.wanted.contains(hold.entry)) return;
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
      if (owner_of(*hold) == owner_of(wait)) continue;  // Its client will re-enter.
      if (hold->kind != wait.kind) return hold;
      if (wait.kind.shared) break;
      other = hold;
      ++others;
    }
    return others >= wait.kind.capacity() ? other : nullptr;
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
  const std::set<OwnerId> holders = holding_owners(table);
  return any_waits(table, holders) ? Rehearsal(table, holders).run() : std::vector<Cycle>{};
}

}  // namespace baton::broker
