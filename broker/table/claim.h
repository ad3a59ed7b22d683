#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "broker/base/group_time.h"
#include "broker/table/kind.h"
#include "common/wire/messages.h"

namespace baton::broker {

struct Claim;
struct Entry;

// Every queue is in this one order.
struct Place {
  std::int8_t deference = INT8_MIN;  // The opposite of its priority, so that a high one comes first.
  GroupTime arrival = GroupTime::min();
  std::uint64_t key = 0;
  auto operator<=>(const Place&) const = default;
};
using Queue = std::map<Place, Claim*>;

enum class Standing : std::uint8_t {
  waiting,
  away,         // Its client is disconnected. It holds up the queue, but is not granted.
  passed_over,  // Away for too long. It keeps its place for its return, and holds up nobody.
  sleeping,     // On a condition. It joins the queue when woken.
  holding,
};

// The fields that most claims do not need. They are kept apart so that a plain hold stays small.
struct ClaimDetails {
  Duration ttl{};
  Duration min_hold{};
  Secret handle;
  GroupTime ends = group_never;
  GroupTime arrived;     // Of a hold that was granted from the queue in this epoch.
  GroupTime grace_ends;  // 0 unless it is revoked.
  std::string label;     // The label of the session that the hold came from.
  std::string key_name;  // Likewise, but it is not stored.
  wire::Cause cause{};   // Why it would have ended, if it is staying for its minimum.
  bool evicted = false;
  bool preempted = false;
  wire::Revision revision{};
  std::uint32_t limit = 0;  // As it was asked for. A definition may give its kind another.
  std::string value;
  std::string condition;
  wire::Boxed<wire::JobTerms> job;
  wire::Slots slots;
};

// A wait, or the hold that it became.
struct Claim {
  std::uint64_t key = 0;        // Names it in the journal.
  wire::SessionId session = 0;  // 0 once detached.
  wire::Id id = 0;
  wire::Token token = 0;
  GroupTime since;  // When it arrived, or once held, when it was granted.
  std::unique_ptr<ClaimDetails> details;
  std::uint64_t owner = 0;
  Kind kind;
  Claim* sibling = this;          // A wait for several names is a ring of claims, one for each.
  std::uint32_t wait_number = 0;  // Among its session's waits, from 1.
  std::int8_t priority = 0;
  bool notified = false;       // A notify_one chose it, and no other.
  bool once : 1 = false;       // A try that could not be answered at once.
  bool inherited : 1 = false;  // From an earlier epoch, and not yet listed by its client.
  bool ending : 1 = false;     // Over, but in the way of others until that has committed.

  // Only the LockTable changes these.
  Standing standing = Standing::waiting;
  Entry* entry = nullptr;
  union {
    Queue::iterator place{};  // Of a wait.
    Duration waited;          // Of a hold. It is negative if an earlier epoch made the grant.
  };
  Claim* previous_holder = nullptr;
  Claim* next_holder = nullptr;

  std::unique_ptr<Claim> next_in_bucket;

  // Consecutive ids stay neighbours, for the cache's sake, and ids with any other pattern are scattered.
  static std::size_t hash_of(std::uint64_t id) { return id + ((id >> 8) * 0x9e37'79b9'7f4a'7c15 >> 32); }
  [[nodiscard]] std::size_t hash() const { return hash_of(session != 0 ? id : key); }

  ClaimDetails& detailed() {
    if (!details) details = std::make_unique<ClaimDetails>();
    return *details;
  }

  [[nodiscard]] bool holding() const { return standing == Standing::holding; }

  [[nodiscard]] GroupTime ends() const { return details ? details->ends : group_never; }

  [[nodiscard]] bool revoked() const { return details && details->grace_ends != GroupTime{}; }

  [[nodiscard]] bool repeatable() const { return details && details->job->repeatable; }

  [[nodiscard]] Place place_in_order() const { return {static_cast<std::int8_t>(-priority), since, key}; }

  // Null for a claim with none of those terms.
  [[nodiscard]] const wire::JobTerms* job() const {
    return details && details->job ? &*details->job : nullptr;
  }

  // A hold that can outlast its session is kept on disk, since no client would list it after a restart. One
  // that has been adopted stays there, and one that has been revoked goes there.
  [[nodiscard]] bool stored() const {
    return holding() && details &&
           (details->handle || details->min_hold != Duration{} || details->job->adopts || revoked());
  }
};

// Whether `test` is true of a wait's claim on each of its names.
bool all_parts(const Claim& wait, const auto& test) {
  const Claim* part = &wait;
  do {
    if (!test(*part)) return false;
    part = part->sibling;
  } while (part != &wait);
  return true;
}

// The id by which a client knows a wait, which for several names is the lowest in the ring.
inline wire::Id id_of_wait(const Claim& wait) {
  wire::Id lowest = wait.id;
  for (const Claim* part = wait.sibling; part != &wait; part = part->sibling)
    lowest = std::min(lowest, part->id);
  return lowest;
}

}  // namespace baton::broker
