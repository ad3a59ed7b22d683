// The facts that a broker stores and mirrors. Each replaces or ends one whole record, so applying one
// twice does no harm.
#pragma once

#include <map>
#include <variant>

#include "broker/base/group_time.h"
#include "common/wire/messages.h"

namespace baton::broker {

struct GroupRecord {
  wire::Epoch epoch;
  wire::Token ceiling = 0;            // No token has been above it.
  std::uint64_t primary = 0;          // The broker that leads the epoch, or 0 if it has no peers.
  bool mirrors_are_complete = false;  // It runs in sync mode, and has finished its recovery.
  GroupTime quiet_until;              // After a forced takeover, no grants before this.
  GroupTime young_until;              // Until then, a wiped predecessor's holds may still be running.
  std::uint64_t timeline = 0;         // The last epoch before which group time had stood still.
  wire::Revision revision{};          // The newest that the group's records may need. It never falls.
  BATON_MESSAGE(1, epoch, ceiling, primary, mirrors_are_complete, quiet_until, young_until, timeline,
                revision)

  [[nodiscard]] bool was_led_by(std::uint64_t broker) const {
    return epoch.number != 0 && (primary == broker || primary == 0);
  }
};

struct SessionRecord {
  wire::SessionId id = 0;
  Secret secret;
  Duration timeout{};
  std::string label;
  bool release_on_disconnect = false;
  bool evicted = false;
  std::string key;  // The name of the only key that may use it.
  BATON_MESSAGE(2, id, secret, timeout, label, release_on_disconnect, evicted, key)
};

struct SessionEnded {
  wire::SessionId id = 0;
  BATON_MESSAGE(3, id)
};

struct ClaimRecord {
  std::uint64_t key = 0;
  wire::SessionId session = 0;
  wire::Id id = 0;
  wire::Terms terms;
  GroupTime since;
  wire::Token token = 0;  // 0 for a wait.
  GroupTime ends;         // 0 without a TTL.
  bool stored = false;
  std::string label;
  bool evicted = false;
  wire::Slots slots;     // Only once the group's revision allows it.
  GroupTime grace_ends;  // 0 unless it is revoked.
  BATON_MESSAGE(4, key, session, id, terms, since, token, ends, stored, label, evicted, slots, grace_ends)
};

struct ClaimEnded {
  std::uint64_t key = 0;
  bool stored = false;
  BATON_MESSAGE(5, key, stored)
};

// Changes nothing. It is there to be acknowledged.
struct Barrier {
  BATON_MESSAGE(6, )
};

// Since release 0.2: what is known of a name, whether or not it has any claim.
namespace fact {

struct Defined {
  wire::Definition definition;
  BATON_MESSAGE(1, definition)
};

struct Succeeded {
  std::string once_key;
  BATON_MESSAGE(2, once_key)
};

// A grant under a rate.
struct Turn {
  GroupTime committed;  // 0 until that is known.
  Duration span{};
  BATON_MESSAGE(3, committed, span)
};

// A wait that was superseded or revoked. Its client may not have heard, and may list it again.
struct Dismissed {
  wire::SessionId session = 0;
  wire::Id id = 0;
  bool revoked = false;
  BATON_MESSAGE(4, session, id, revoked)
};

// The record's name is a prefix.
struct Paused {
  std::string reason;
  std::string label;
  GroupTime since;
  BATON_MESSAGE(5, reason, label, since)
};

using Any = std::variant<Defined, Succeeded, Turn, Dismissed, Paused>;

}  // namespace fact

struct FactRecord {
  std::uint64_t key = 0;
  std::string name;
  fact::Any fact;
  GroupTime ends;    // 0 for never.
  std::string user;  // The name of the key whose limit it counts towards.
  BATON_MESSAGE(7, key, name, fact, ends, user)
};

struct FactEnded {
  std::uint64_t key = 0;
  BATON_MESSAGE(8, key)
};

using Change = std::variant<GroupRecord, SessionRecord, SessionEnded, ClaimRecord, ClaimEnded, Barrier,
                            FactRecord, FactEnded>;

// Plain holds and waits are not stored: their clients have the other copy.
bool belongs_in_store(const Change& change);

// The sum of a run of changes: what a new epoch starts from.
struct Ledger {
  GroupRecord group;
  std::map<wire::SessionId, SessionRecord> sessions;
  std::map<std::uint64_t, ClaimRecord> claims;
  std::map<std::uint64_t, FactRecord> facts;

  void apply(Change change);
};

}  // namespace baton::broker
