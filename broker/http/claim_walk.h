#pragma once

#include <functional>

#include "broker/http/effort.h"
#include "broker/primary/primary.h"

namespace baton::broker::http {

const Session* session_or_null(const Sessions& sessions, wire::SessionId id);

// Visits one name's claims, a piece in each turn: its holders from the newest, its queue in order, and then
// its sleepers. It keeps no pointer into the table between pieces.
class ClaimWalk {
 public:
  // Returns whether the rest of that claim's list is wanted.
  using Visit = std::function<bool(const Claim&)>;

  // Returns whether that was the last piece.
  bool advance(const Entry& entry, const Primary& primary, Effort& effort, const Visit& visit);

  // Whether it lost its place among the holders, and so left the older ones out.
  [[nodiscard]] bool missed_holders() const { return missed_holders_; }

 private:
  enum class List : std::uint8_t { holders, waiters, sleepers };

  // A way to find a hold again. One that is only staying for its minimum has none.
  struct Bookmark {
    wire::SessionId session = 0;
    wire::Id id = 0;
    Secret handle;
    std::uint64_t key = 0;
  };

  bool walk_holders(const Entry& entry, const Primary& primary, Effort& effort, const Visit& visit);
  bool walk_waiters(const Entry& entry, Effort& effort, const Visit& visit);
  bool walk_sleepers(const Entry& entry, Effort& effort, const Visit& visit);
  void mark_place(const Claim& last_visited);
  const Claim* next_holder(const Entry& entry, const Primary& primary);

  List list_ = List::holders;
  std::vector<Bookmark> bookmarks_;  // The last holder that was visited is first.
  bool missed_holders_ = false;
  std::string condition_;
  Place from_;
};

}  // namespace baton::broker::http
