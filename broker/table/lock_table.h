#pragma once

#include <deque>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "broker/table/entry.h"
#include "common/spare_nodes.h"

namespace baton::broker {

// Who holds and who waits for each name. It decides who is next; tokens, time and sessions are the
// caller's. It links claims and does not own them. A name with no claims takes no memory.
class LockTable {
 public:
  // The hash is split, so that growing it or walking it is never one long stall.
  static constexpr std::size_t shard_count = 1024;

  // Makes `claim` a holder if that passes nobody.
  bool try_hold(Claim& claim, const std::string& name);

  // Makes `claim` a holder whoever else is one, for a hold that an earlier epoch granted.
  void restore_hold(Claim& claim, const std::string& name);

  // Queues `claim` by its `since`.
  void enqueue(Claim& claim, const std::string& name);

  void set_standing(Claim& wait, Standing standing, Time since);
  void set_kind(Claim& hold, Kind kind);
  void remove(Claim& claim);

  // Turns one wait whose turn has come into a holder, with its siblings, or returns null. Call it after any
  // change.
  Claim* grant_next();

  [[nodiscard]] const Entry* find(const std::string& name) const;
  [[nodiscard]] std::size_t holds() const { return holds_; }
  [[nodiscard]] std::size_t waits() const { return waits_; }

  // Every entry that has waiters, and some that have had.
  [[nodiscard]] const std::vector<Entry*>& contended() const { return contended_; }

  // Returns how many entries the shard has.
  std::size_t for_each_entry(std::size_t shard, const std::function<void(const Entry&)>& visit) const;

 private:
  Entry& entry_for(const std::string& name);
  void erase(Entry& entry);
  void add_holder(Claim& claim, Entry& entry);
  void note_change(Entry& entry);

  using Shard = std::unordered_map<std::string, Entry>;
  std::vector<Shard> shards_{shard_count};
  SpareNodes<Shard> spare_entries_;
  std::deque<Entry*> changed_;
  std::vector<Entry*> contended_;
  std::size_t holds_ = 0;
  std::size_t waits_ = 0;
};

}  // namespace baton::broker
