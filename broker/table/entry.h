#pragma once

#include <optional>
#include <vector>

#include "broker/table/claim.h"

namespace baton::broker {

struct Waiters {
  Queue queue;
  Queue passed_over;
  std::map<std::string, Queue> sleepers;  // By condition.
  std::size_t index = 0;                  // Among the contended entries.
};

// One name that is held or waited for.
struct Entry {
  std::unique_ptr<Entry> next_in_bucket;
  std::uint32_t name_hash = 0;  // Beside the link, since a search reads both.
  std::uint32_t holders = 0;
  std::string name;
  Claim* first_holder = nullptr;     // The newest.
  std::unique_ptr<Waiters> waiters;  // Only once contended.
  std::uint32_t units = 0;           // Of all its holders.
  bool mixed = false;  // The holders differ in kind. Only a stale mirror or a slow list can cause that.
  bool changed = false;

  [[nodiscard]] std::size_t hash() const { return name_hash; }
};

inline Claim* first_wait(const Entry& entry) {
  return entry.waiters && !entry.waiters->queue.empty() ? entry.waiters->queue.begin()->second : nullptr;
}

inline bool has_room(const Entry& entry, Kind kind) {
  return entry.holders == 0 || !takes_room(kind) ||
         (!entry.mixed && !conflicts(entry.first_holder->kind, kind) && fits_beside(kind, entry.units));
}

bool has_mixed_holders(const Entry& entry);

// Oldest first.
std::vector<Claim*> holders_of(const Entry& entry);

// Appends waits in the queue's order, from `from` on, and returns the place of the next one, if there is one.
// It stops after `count`, but not between two whose places differ only in their keys.
std::optional<Place> append_waits(const Entry& entry, Place from, std::size_t count,
                                  std::vector<Claim*>& into);

// Holders, then waits in the queue's order. Sleepers are in no queue, and are left out.
std::vector<Claim*> claims_of(const Entry& entry);
std::vector<Claim*> sleepers_of(const Entry& entry);

inline std::size_t queue_length(const Entry& entry) {
  return entry.waiters ? entry.waiters->queue.size() + entry.waiters->passed_over.size() : 0;
}

// When the longest wait arrived, whatever its priority, or `group_never`.
GroupTime first_arrival(const Entry& entry);

}  // namespace baton::broker
