#include "broker/table/deadlock.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "broker/table/ties.h"

namespace baton::broker {
namespace {

// Works out which waits would be granted if every owner that is not waiting released its holds.
class QueueForecast {
 public:
  explicit QueueForecast(Ties ties) : to_visit_(std::move(ties.names)) {
    for (const auto& [id, claim, name, is_hold] : ties.stakes) {
      if (is_hold) continue;
      owners_[id].waits.insert(*claim->place);
      if (is_counted(claim->kind)) owners_[id].wanted.insert(claim->entry);
    }
    for (const auto& [id, claim, name, is_hold] : ties.stakes) {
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
      // But a permit is no re-entry of a lock.
      if (owner_of(*hold) == owner_of(wait) && is_counted(hold->kind) == is_counted(wait.kind)) continue;
      if (conflicts(hold->kind, wait.kind)) return hold;
      if (!is_counted(wait.kind)) break;
      other = hold;
      others += hold->kind.units;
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

  // The hold that the head of this queue is stuck behind. Each step leads to an earlier place, so it ends.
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
  return QueueForecast(std::move(ties)).run();
}

}  // namespace baton::broker
