#pragma once

#include <map>

#include "broker/claims/watches.h"

namespace baton::broker {

ClaimRecord record_of(const Claim& claim);

// How safe a change to this claim must be before anything follows from it.
inline Commit commit_for(const Claim& claim) { return claim.stored() ? Commit::stored : Commit::plain; }

// Creates and frees claims, finds them by handle and by the time at which they end, and journals their
// changes. It decides nothing.
class ClaimStore {
 public:
  ClaimStore(LockTable& table, Sessions& sessions, Journal& journal, Watches& watches)
      : table_(table), sessions_(sessions), journal_(journal), watches_(watches) {}

  // A new claim is not yet in the table.
  Claim& create(Session& session, wire::Id id, const wire::Terms& terms);

  // The same for a claim of an earlier epoch, whose session may be gone.
  Claim& recreate(Session* session, const ClaimRecord& record);
  void reserve_key(std::uint64_t key) { last_key_ = std::max(last_key_, key); }

  [[nodiscard]] Claim* find(const Secret& handle) const;

  // Until there has been one, no plain acquire needs to be checked against a semaphore's limit.
  [[nodiscard]] bool has_had_permits() const { return has_had_permits_; }

  void set_end(Claim& hold, GroupTime ends);
  [[nodiscard]] GroupTime first_end() const {
    return by_end_.empty() ? group_never : by_end_.begin()->first.first;
  }
  [[nodiscard]] Claim* overdue(GroupTime now) const {
    return first_end() <= now ? by_end_.begin()->second : nullptr;
  }

  // Takes a hold out of its session. Its handle still reaches it.
  void detach(Claim& hold);

  // Leaves a hold with neither session nor handle, so that no client can reach it.
  void disown(Claim& hold);

  // Call this after changing a claim, so that the standbys, the disk and the watchers learn of it.
  void save(const Claim& claim);
  void save_end(const Claim& claim);

  // Takes a claim out of the table and frees it. To end one that anybody knows of, use Endings.
  void discard(Claim& claim);

 private:
  Claim& add(Session* session, wire::Id id, std::uint64_t key, const wire::Terms& terms);
  std::unique_ptr<Claim> extract(Claim& claim);
  void forget_handle(Claim& claim);

  LockTable& table_;
  Sessions& sessions_;
  Journal& journal_;
  Watches& watches_;
  ChainedSet<Claim> sessionless_;  // Detached holds, and holds that are ending, by key.
  Spares<Claim> spare_claims_;
  std::map<Secret, Claim*> by_handle_;
  std::map<std::pair<GroupTime, std::uint64_t>, Claim*> by_end_;
  // A hold that outlives its session still counts for its client's key, for the rest of the epoch.
  std::map<std::uint64_t, KeyUsage*> usage_of_detached_;
  std::uint64_t last_key_ = 0;
  bool has_had_permits_ = false;
};

}  // namespace baton::broker
