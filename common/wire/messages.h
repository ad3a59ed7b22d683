// Everything that clients and brokers say to each other. docs/protocol.md gives the rules.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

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
// Whether the hold is kept on disk, so that no client's list can bring it back.
inline bool is_stored(const Terms& terms) {
  return terms.handle || terms.min_hold != Duration{} || (terms.job && terms.job->adopts);
}

// Requests: numbered within a session and an epoch, and applied once each, in order.

struct Acquire {
  Id id = 0;
  Terms terms;
  bool once = false;
  std::vector<std::string> also;  // More names, all or none. Their holds get the ids after `id`.
  BATON_MESSAGE(1, id, terms, once, also)
};

inline const std::string& name_of(const Acquire& request, std::size_t part) {
  return part == 0 ? request.terms.name : request.also[part - 1];
}

struct Release {
  Id id = 0;
  Id call = 0;        // 0 asks for no answer.
  bool lost = false;  // Its client had given it up, and so could not notify.
  BATON_MESSAGE(2, id, call, lost)
};

// Ends a wait, or gives back a grant that nobody used, so that no minimum hold applies.
struct Cancel {
  Id id = 0;
  BATON_MESSAGE(3, id)
};

struct Renew {
  Id id = 0;
  Id call = 0;
  Duration ttl{};
  BATON_MESSAGE(4, id, call, ttl)
};

struct RenewDetached {
  Secret handle;
  Id call = 0;
  Duration ttl{};  // 0 repeats the last one.
  BATON_MESSAGE(5, handle, call, ttl)
};

struct ReleaseDetached {
  Secret handle;
  Id call = 0;
  bool unused = false;  // As Cancel.
  BATON_MESSAGE(6, handle, call, unused)
};

struct Evict {
  std::string name;
  Id call = 0;
  BATON_MESSAGE(7, name, call)
};

// A session begins each epoch by listing its holds and waits, and then sending Attach.
struct ListHold {
  Id id = 0;
  Terms terms;
  Token token = 0;
  Stamp since{};
  Duration ttl_left{};
  Slots slots;  // Since release 0.2.
  BATON_MESSAGE(8, id, terms, token, since, ttl_left, slots)
};

struct ListWait {
  Id id = 0;
  Terms terms;
  bool once = false;
  Stamp since{};
  std::uint64_t rank = 0;
  std::vector<std::string> also;
  BATON_MESSAGE(9, id, terms, once, since, rank, also)
};

struct Attach {
  BATON_MESSAGE(10, )
};

// A downgrade, or an upgrade, whose Done counts the new token.
struct Convert {
  Id id = 0;
  Id call = 0;
  bool shared = false;
  BATON_MESSAGE(11, id, call, shared)
};

// Releases `hold`, and acquires again as `id` once notified or woken.
struct Sleep {
  Id id = 0;
  Terms terms;
  Id hold = 0;
  std::string condition;
  BATON_MESSAGE(12, id, terms, hold, condition)
};

struct Wake {
  Id id = 0;
  BATON_MESSAGE(13, id)
};

struct Notify {
  Id hold = 0;
  std::string condition;
  bool all = false;
  BATON_MESSAGE(14, hold, condition, all)
};

struct Watch {
  Id id = 0;
  std::string name;
  BATON_MESSAGE(15, id, name)
};

struct Unwatch {
  Id id = 0;
  BATON_MESSAGE(16, id)
};

// For majority mode: gives the hold this token, and makes every later token greater.
struct Raise {
  Id id = 0;
  Id call = 0;
  Token token = 0;
  BATON_MESSAGE(17, id, call, token)
};

// Since release 0.2. This session's process was started by the holder of that token, which may be waiting
// for it to end. It lasts for the epoch, and has no answer.
struct Nest {
  std::string name;
  Token token = 0;
  BATON_MESSAGE(18, name, token)
};

// The rest are also since release 0.2. This one replaces the name's definition.
struct Define {
  std::string name;
  Id call = 0;
  Definition definition;
  BATON_MESSAGE(19, name, call, definition)
};

// Records that the job under the hold's once_key has succeeded.
struct MarkDone {
  Id id = 0;
  Id call = 0;
  BATON_MESSAGE(20, id, call)
};

// Takes a hold out of its session, and gives it this handle and TTL.
struct Detach {
  Id id = 0;
  Id call = 0;
  Secret handle;
  Duration ttl{};
  BATON_MESSAGE(21, id, call, handle, ttl)
};

using Request =
    std::variant<Acquire, Release, Cancel, Renew, RenewDetached, ReleaseDetached, Evict, ListHold, ListWait,
                 Attach, Convert, Sleep, Wake, Notify, Watch, Unwatch, Raise, Nest, Define, MarkDone, Detach>;

// Eight slots take about as much room as a name.
inline std::size_t weight_of(const Slots& slots) { return slots.size() / 8; }

// How many of a frame's items it counts as, so that a full frame stays within its size.
inline std::size_t weight_of(const Request& request) {
  if (const auto* acquire = std::get_if<Acquire>(&request)) return 1 + acquire->also.size();
  if (const auto* listed = std::get_if<ListWait>(&request)) return 1 + listed->also.size();
  if (const auto* listed = std::get_if<ListHold>(&request)) return 1 + weight_of(listed->slots);
  const auto* define = std::get_if<Define>(&request);
  return define != nullptr ? 1 + weight_of(define->definition.items) : 1;
}

// Events: the same in the other direction.

struct GrantDetails {
  Slots slots;    // Of each name in turn.
  Terms adopted;  // Those of a hold that was adopted, which its new holder must list.
  BATON_FIELDS(slots, adopted)
};

// The TTL started `after` the broker received the frame stamped `heard`.
struct Granted {
  Id id = 0;
  Token token = 0;
  Stamp heard{};
  Duration after{};
  bool young = false;  // The group may replace one whose holds are still running.
  Boxed<GrantDetails> details;
  BATON_MESSAGE(1, id, token, heard, after, young, details)
};

// The wait has a place in line, and `rank` restores exactly that place in a later epoch.
struct Queued {
  Id id = 0;
  std::uint64_t rank = 0;
  bool recovering = false;  // The broker grants nothing yet. Another Queued follows once it does.
  BATON_MESSAGE(2, id, rank, recovering)
};

struct Denied {
  Id id = 0;
  Code code = Code::ok;
  std::string text;
  bool queue_is_full = false;  // The code is then `limit`, since release 0.1 would take `busy` for a poll's.
  BATON_MESSAGE(3, id, code, text, queue_is_full)
};

struct Lost {
  Id id = 0;
  BATON_MESSAGE(4, id)
};

struct Done {
  Id call = 0;
  Code code = Code::ok;
  std::string text;
  std::uint64_t count = 0;
  BATON_MESSAGE(5, call, code, text, count)
};

struct JobRow {
  JobTerms terms;
  Slots slots;
  bool preempted = false;
  BATON_FIELDS(terms, slots, preempted)
};

struct ClaimRow {
  std::string label;
  SessionId session = 0;
  Duration age{};
  Token token = 0;  // 0 for a wait.
  Duration ttl_left{};
  bool away = false;
  bool shared = false;
  std::uint32_t limit = 0;
  std::string value;
  // Of a nested session's wait: the names whose holders lead back to it, starting with its own.
  std::vector<std::string> cycle;
  Boxed<JobRow> job;
  BATON_FIELDS(label, session, age, token, ttl_left, away, shared, limit, value, cycle, job)
};

struct Holders {
  Id id = 0;
  std::vector<ClaimRow> holders;
  BATON_MESSAGE(6, id, holders)
};

// Since release 0.2. The hold is over for its holder. It keeps others out until it is released, and must be
// listed until then, since its work may still be stopping.
struct Preempted {
  Id id = 0;
  BATON_MESSAGE(7, id)
};

// std::monostate stands for a kind that a later release added.
using Event = std::variant<std::monostate, Granted, Queued, Denied, Lost, Done, Holders, Preempted>;

inline std::size_t weight_of(const Event& event) {
  if (const auto* granted = std::get_if<Granted>(&event))
    return granted->details ? 1 + weight_of(granted->details->slots) : 1;
  std::size_t weight = 1;
  if (const auto* watched = std::get_if<Holders>(&event)) {
    for (const ClaimRow& row : watched->holders) weight += 1 + weight_of(row.job->slots);
  }
  return weight;
}

// Frames from a client. All but Requests are safe to repeat, and are repeated until answered.

struct Requests {
  Epoch epoch;
  SessionId session = 0;
  Secret secret;
  Stamp stamp{};
  bool heartbeat = false;
  std::uint64_t ack = 0;
  std::uint64_t first = 0;
  std::vector<Request> items;
  BATON_MESSAGE(1, epoch, session, secret, stamp, heartbeat, ack, first, items)
};

struct Open {
  Id call = 0;
  Secret secret;
  Stamp stamp{};
  Duration timeout{};
  std::string label;
  bool release_on_disconnect = false;
  BATON_MESSAGE(2, call, secret, stamp, timeout, label, release_on_disconnect)
};

// For a session that its client will not use again: releases `ids`, or with none, ends it.
struct Leave {
  Id call = 0;
  SessionId session = 0;
  Secret secret;
  std::vector<Id> ids;
  BATON_MESSAGE(3, call, session, secret, ids)
};

struct Status {
  Id call = 0;
  bool stranded = false;  // The client needs a primary, and reaches none of its brokers that is one.
  BATON_MESSAGE(4, call, stranded)
};

struct Check {
  Id call = 0;
  std::string name;
  Token token = 0;
  BATON_MESSAGE(5, call, name, token)
};

struct List {
  Id call = 0;
  std::string prefix;
  bool exact = false;
  std::uint64_t cursor = 0;
  BATON_MESSAGE(6, call, prefix, exact, cursor)
};

// Both are answered by the primary of a later epoch than `epoch`.
struct Switchover {
  Id call = 0;
  std::uint64_t epoch = 0;
  BATON_MESSAGE(7, call, epoch)
};

struct Promote {
  Id call = 0;
  std::uint64_t epoch = 0;
  BATON_MESSAGE(8, call, epoch)
};

// One encoded frame from or to a client of a relay.
struct Parcel {
  std::uint64_t client = 0;  // The relay's number for that client's connection. It is never 0.
  std::string frame;         // From a relay, an empty one says that the connection has closed.
  BATON_FIELDS(client, frame)
};

// Since release 0.2. A relay sends it once, since its clients do the repeating.
struct Bundle {
  std::vector<Parcel> parcels;
  bool allows_admin = false;
  BATON_MESSAGE(9, parcels, allows_admin)
};

// Since release 0.2. It is answered with a Listing, in order of name.
struct ListDefinitions {
  Id call = 0;
  std::string prefix;
  std::string after;  // The last name of the page before.
  BATON_MESSAGE(10, call, prefix, after)
};

using ClientFrame =
    std::variant<Requests, Open, Leave, Status, Check, List, Switchover, Promote, Bundle, ListDefinitions>;

// Frames from a broker.

struct Events {
  Epoch epoch;
  SessionId session = 0;
  Stamp lease{};  // The newest heartbeat that is now committed, or 0.
  std::uint64_t ack = 0;
  std::uint64_t first = 0;
  std::vector<Event> items;
  BATON_MESSAGE(1, epoch, session, lease, ack, first, items)
};

struct Opened {
  Id call = 0;
  Epoch epoch;
  SessionId session = 0;
  Stamp lease{};
  BATON_MESSAGE(2, call, epoch, session, lease)
};

struct Refused {
  Code code = Code::ok;
  std::string text;
  Id call = 0;
  Epoch epoch;
  SessionId session = 0;
  BATON_MESSAGE(3, code, text, call, epoch, session)
};

struct Report {
  Id call = 0;
  Epoch epoch;
  bool primary = false;
  bool in_sync = false;
  std::string version;
  std::uint64_t sessions = 0;
  std::uint64_t holds = 0;
  std::uint64_t waits = 0;
  std::vector<std::string> notes;
  Revision revision{};     // The newest that this broker understands.
  bool led_epoch = false;  // It was the primary of `epoch`, so it has every commit of that.
  Duration last_commit{};  // Rises with what it has stored. It compares only within an epoch.
  std::string discards;    // What a forced promotion of this broker would lose.
  bool is_relay = false;   // It stands for a whole group.
  BATON_MESSAGE(4, call, epoch, primary, in_sync, version, sessions, holds, waits, notes, revision, led_epoch,
                last_commit, discards, is_relay)
};

struct Answer {
  Id call = 0;
  Epoch epoch;
  bool yes = false;
  BATON_MESSAGE(5, call, epoch, yes)
};

struct LockRow {
  std::string name;
  std::vector<ClaimRow> claims;  // Holds, then waits in queue order.
  std::uint64_t more = 0;        // Unless 0, the cursor of an exact List for its later waits.
  Boxed<Definition> definition;
  Duration next_turn{};  // For how long a rate holds back the first wait.
  BATON_FIELDS(name, claims, more, definition, next_turn)
};

struct Listing {
  Id call = 0;
  Epoch epoch;
  std::vector<LockRow> locks;
  std::uint64_t cursor = 0;  // Ask again from here, unless 0.
  BATON_MESSAGE(6, call, epoch, locks, cursor)
};

// What a broker sends to the clients of a relay.
struct Deliveries {
  std::vector<Parcel> parcels;
  BATON_MESSAGE(7, parcels)
};

using BrokerFrame =
    std::variant<std::monostate, Events, Opened, Refused, Report, Answer, Listing, Deliveries>;

}  // namespace baton::wire
