#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "broker/table/chained_set.h"
#include "broker/table/entry.h"
#include "broker/table/spares.h"

namespace baton::broker {

// Who holds and who waits for each name. It decides who is next; tokens, time and sessions are the
// caller's. It links claims and does not own them. A name with no claims takes no memory.
class LockTable {
 public:
  // It is walked a slice at a time, so that a walk is never one long stall.
  static constexpr std::size_t slice_count = ChainedSet<Entry>::slice_count;

  // Makes `claim` a holder if that passes nobody.
  bool try_hold(Claim& claim, const std::string& name);

  // Makes `claim` a holder whoever else is one, for a hold that an earlier epoch granted.
  void restore_hold(Claim& claim, const std::string& name);

  // Queues `claim` by its `priority` and `since`.
  void enqueue(Claim& claim, const std::string& name);

  void set_standing(Claim& wait, Standing standing, GroupTime since);
  void set_kind(Claim& claim, Kind kind);
  void remove(Claim& claim);

  // Returns a wait that is first in its queues and has room, or null. Call it after any change. The caller
  // must then remove that wait, or pass it to one of the next two.
  Claim* next_in_turn();
  // Makes it a holder, with its siblings.
  void hold(Claim& wait);
  // Leaves it first in line, until one of its names changes or is passed to look_again().
  void put_off(Claim& wait);
  void look_again(const std::string& name);

  [[nodiscard]] const Entry* find(const std::string& name) const;
  [[nodiscard]] std::size_t holds() const { return holds_; }
  [[nodiscard]] std::size_t waits() const { return waits_; }

  // Every entry that has waiters, and some that have had.
  [[nodiscard]] const std::vector<Entry*>& contended() const { return contended_; }

  void for_each_entry(std::size_t slice, const std::function<void(const Entry&)>& visit) const;

 private:
  [[nodiscard]] Entry* find(const std::string& name, std::uint32_t hash) const;
  Entry& entry_for(const std::string& name);
  void erase(Entry& entry);
  void add_holder(Claim& claim, Entry& entry);
  void note_change(Entry& entry);

  ChainedSet<Entry> entries_{slice_count};
  Spares<Entry> spare_entries_;
  std::deque<Entry*> changed_;
  std::vector<Entry*> contended_;
  std::size_t holds_ = 0;
  std::size_t waits_ = 0;
};

}  // namespace baton::broker
