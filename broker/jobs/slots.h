#pragma once

#include <set>
#include <unordered_set>

#include "broker/jobs/definitions.h"
#include "broker/table/lock_table.h"

namespace baton::broker {

// Which of its pool's numbers or items each hold of permits has. The table decides whether there is room.
class Slots {
 public:
  Slots(LockTable& table, const Definitions& definitions) : table_(table), definitions_(definitions) {}

  // A group whose records must still suit release 0.1 mirrors no slots. So after a takeover a hold's slot may
  // be known only to its client, and until that has listed it, no other can be given out.
  [[nodiscard]] bool are_known(const std::string& name) const;
  [[nodiscard]] bool are_known(const Claim& wait) const;

  // Gives a new hold the lowest that are free.
  void take(Claim& hold);
  // For a hold from an earlier epoch. If `slots` are not its whole share, it gets others from fill().
  void restore(Claim& hold, const wire::Slots& slots);
  // Call this when a hold that lacks its slots has changed.
  void note_lack(Claim& hold);
  void release(Claim& hold);
  void redefined(const std::string& name);

  // Gives slots to the holds that were never told of any, and returns them. Call this only after a recovery.
  std::vector<Claim*> fill();
  [[nodiscard]] bool has_work() const { return !to_fill_.empty(); }

 private:
  struct Pool {
    std::unordered_multiset<std::string> taken;  // A stale mirror can have one twice.
    std::uint32_t next_number = 0;               // Every lower one is taken, or in `freed`.
    std::set<std::uint32_t> freed;
    std::map<std::uint64_t, Claim*> lacking;  // By key.
    std::set<std::uint64_t> unlisted;         // Those of them whose clients have yet to speak.
  };

  static std::string lowest_free_number(Pool& pool);
  wire::Slots lowest_free(Pool& pool, const Claim& hold) const;

  LockTable& table_;
  const Definitions& definitions_;
  std::unordered_map<std::string, Pool> pools_;
  std::set<std::string> to_fill_;
};

// The number that a slot's text stands for, unless it is an item.
std::optional<std::uint32_t> number_of_slot(const std::string& slot);

}  // namespace baton::broker
