#pragma once

#include <set>

#include "broker/table/entry.h"

namespace baton::broker {

// The claims that asked for the newest to win, by name, so that a newcomer need not search a long queue.
class Contenders {
 public:
  struct Field {
    std::map<std::uint64_t, Claim*> waits;  // Both by key.
    std::map<std::uint64_t, Claim*> holds;  // Those that have not been told to stop.
  };

  static bool contends(const Claim& claim) {
    return claim.job() != nullptr && claim.job()->newest != wire::Newest::no;
  }

  // Call this whenever such a claim has changed. A try supersedes nobody, since it may yet be refused.
  void note(Claim& claim) {
    forget(claim);
    if (claim.holding() ? claim.details->preempted : claim.once) return;
    Field& field = fields_[claim.entry->name];
    (claim.holding() ? field.holds : field.waits)[claim.key] = &claim;
    changed_.insert(claim.entry->name);
  }

  void forget(const Claim& claim) {
    const auto found = fields_.find(claim.entry->name);
    if (found == fields_.end()) return;
    Field& field = found->second;
    field.waits.erase(claim.key);
    field.holds.erase(claim.key);
    if (field.waits.empty() && field.holds.empty()) fields_.erase(found);
  }

  [[nodiscard]] bool has_changes() const { return !changed_.empty(); }

  // Takes one name that has changed. The result is null if it has no contenders left.
  const Field* next_changed() { return find(changed_.extract(changed_.begin()).value()); }

  [[nodiscard]] const Field* find(const std::string& name) const {
    const auto found = fields_.find(name);
    return found != fields_.end() ? &found->second : nullptr;
  }

 private:
  std::map<std::string, Field> fields_;
  std::set<std::string> changed_;
};

}  // namespace baton::broker
