// What all messages share: versions, ids, codes, and the terms of a claim.
#pragma once

#include <cstdint>
#include <string>

#include "common/base/secret.h"
#include "common/base/time.h"
#include "common/wire/boxed.h"
#include "common/wire/fields.h"
#include "common/wire/jobs.h"

namespace baton::wire {

inline constexpr unsigned version = 1;

// What a release understands of this version. A broker refuses what it does not know, so a client or
// another member sends it nothing from a later revision than the one that it reports.
enum class Revision : std::uint8_t { release_0_1 = 0, release_0_2 = 1 };
inline constexpr Revision latest_revision = Revision::release_0_2;

// Chosen by the client to name a wait and the hold it becomes, or a call that wants an answer.
using Id = std::uint64_t;
using SessionId = std::uint64_t;
using Token = std::uint64_t;

// When a frame was sent, as a positive duration from an origin that only the client knows.
using Stamp = Duration;

struct Epoch {
  std::uint64_t group = 0;
  std::uint64_t number = 0;
  BATON_FIELDS(group, number)
  bool operator==(const Epoch&) const = default;
};

enum class Code : std::uint8_t {
  ok = 0,
  busy = 1,
  not_held = 2,
  invalid = 3,
  limit = 4,
  storage = 5,
  malformed = 6,
  version = 7,
  not_primary = 8,
  wrong_epoch = 9,
  unknown_session = 10,
  evicted = 11,
  not_ready = 12,
  deadlock = 13,
  not_permitted = 14,
  outdated = 15,
  superseded = 16,
  already_done = 17,
};

// What a client asks of a lock. A zero means none.
struct Terms {
  std::string name;
  Duration ttl{};
  Duration min_hold{};
  Secret handle;            // Makes the hold detached.
  std::uint64_t owner = 0;  // Within the session. Only for finding deadlocks.
  bool shared = false;
  std::uint32_t limit = 0;  // Makes it one of this many permits.
  std::string value;
  // Every member must understand this revision before the claim is accepted. A client that uses an option
  // from a later release than 0.1 must set it.
  Revision revision{};
  Boxed<JobTerms> job;
  BATON_FIELDS(name, ttl, min_hold, handle, owner, shared, limit, value, revision, job)
};

// Whether it asks for the detached hold that its handle names.
inline bool is_adoption(const Terms& terms) { return terms.job && terms.job->adopts && terms.handle; }
inline bool is_repeatable(const Terms& terms) { return terms.job && terms.job->repeatable; }
// Whether the hold is kept on disk, so that no client's list can bring it back.
inline bool is_stored(const Terms& terms) {
  return terms.handle || terms.min_hold != Duration{} || (terms.job && terms.job->adopts);
}

}  // namespace baton::wire
