#pragma once

#include <map>

#include "broker/claims/watches.h"
#include "broker/jobs/contenders.h"
#include "broker/jobs/slots.h"
#include "broker/journal/group_state.h"

namespace baton::broker {

// How safe a change to this claim must be before anything follows from it.
inline Commit commit_for(const Claim& claim) { return claim.stored() ? Commit::stored : Commit::plain; }

// Creates and frees claims, finds them by handle and by the time at which they end, and journals their
// changes. It decides nothing.
class ClaimStore {
 public:
  ClaimStore(LockTable& table, Sessions& sessions, const GroupState& group, Journal& journal,
             Watches& watches, const Definitions& definitions, Slots& slots, Contenders& contenders)
      : table_(table),
        sessions_(sessions),
        group_(group),
        journal_(journal),
        watches_(watches),
        definitions_(definitions),
        slots_(slots),
        contenders_(contenders) {}

  // A new claim is not yet in the table. Of a wait for several names, `name` is the one that it will be on.
  Claim& create(Session& session, wire::Id id, const wire::Terms& terms, const std::string& name);
  // The same for a claim of an earlier epoch, whose session may be gone.
  Claim& recreate(Session* session, const ClaimRecord& record);
  void reserve_key(std::uint64_t key) { last_key_ = std::max(last_key_, key); }

  [[nodiscard]] Claim* find(const Secret& handle) const;

  // Until there has been one, no plain acquire needs to be checked against a semaphore's limit.
  [[nodiscard]] bool has_had_permits() const { return has_had_permits_; }

  // Each permit takes a slot's memory, so the limits count a claim once for each.
  [[nodiscard]] std::size_t weight() const { return weight_; }

  // Its holder cannot be told to stop, so the hold lasts for the TTL that it has.
  void stop_renewals(Claim& detached);

  void set_end(Claim& hold, GroupTime ends);
  [[nodiscard]] GroupTime first_end() const {
    return by_end_.empty() ? group_never : by_end_.begin()->first.first;
  }
  [[nodiscard]] Claim* overdue(GroupTime now) const {
    return first_end() <= now ? by_end_.begin()->second : nullptr;
  }

  // Takes a hold out of its session. Its handle still reaches it.
  void detach(Claim& hold);

  void give_handle(Claim& hold, const Secret& handle);
  // Moves a detached hold into the session. Its handle no longer reaches it.
  void adopt(Claim& hold, Session& session, wire::Id id);
  // Leaves a hold with neither session nor handle, so that no client can reach it.
  void disown(Claim& hold);

  // Call this after changing a claim, so that the standbys, the disk and the watchers learn of it.
  void save(Claim& claim);
  // Call this in its place for a claim that has come from the ledger into the table.
  void index(Claim& claim);
  void save_end(const Claim& claim);

  // Takes a claim out of the table and frees it. To end one that anybody knows of, use Endings.
  void discard(Claim& claim);

 private:
  Claim& add(Session* session, wire::Id id, std::uint64_t key, const wire::Terms& terms,
             const std::string& name);
  Claim& insert(Session* session, std::unique_ptr<Claim> claim);
  std::unique_ptr<Claim> extract(Claim& claim);
  void forget_handle(Claim& claim);

  LockTable& table_;
  Sessions& sessions_;
  const GroupState& group_;
  Journal& journal_;
  Watches& watches_;
  const Definitions& definitions_;
  Slots& slots_;
  Contenders& contenders_;
  ChainedSet<Claim> sessionless_;  // Detached holds, and holds that are ending, by key.
  Spares<Claim> spare_claims_;
  std::map<Secret, Claim*> by_handle_;
  std::map<std::pair<GroupTime, std::uint64_t>, Claim*> by_end_;
  // A hold that outlives its session still counts for its client's key, for the rest of the epoch.
  std::map<std::uint64_t, KeyUsage*> usage_of_detached_;
  std::uint64_t last_key_ = 0;
  std::size_t weight_ = 0;
  bool has_had_permits_ = false;
};

}  // namespace baton::broker
