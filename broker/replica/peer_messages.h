// What the brokers of a group say to each other. Any of it may be lost, repeated or late.
#pragma once

#include "broker/journal/journal.h"
#include "broker/replica/arrangement.h"

namespace baton::broker::peer {

inline constexpr unsigned version = 1;

// Published by every member.
struct Beat {
  std::uint64_t process = 0;  // Random for each start.
  wire::Epoch epoch;          // That it leads, or else the last that it has stored.
  bool primary = false;
  bool led_epoch = false;
  bool sync = false;
  Arbitration arbitration = Arbitration::none;
  Roster roster;  // The newest that it knows of.
  std::uint64_t position = 0;
  GroupTime now;
  BrokerId successor = 0;  // It has stepped down, and asks this standby to take over.
  bool leaving = false;
  BATON_MESSAGE(1, process, epoch, primary, led_epoch, sync, arbitration, roster, position, now, successor,
                leaving)
};

// Published by the primary, or sent again to one standby.
struct Changes {
  wire::Epoch epoch;
  std::uint64_t first = 0;
  GroupTime now;
  std::vector<Change> items;
  BATON_MESSAGE(2, epoch, first, now, items)
};

// From a standby. A `join` names one attempt to build a mirror.
struct Ack {
  wire::Epoch epoch;
  std::uint64_t join = 0;
  Progress progress;
  bool whole = false;    // Until its mirror is, its progress counts for nothing.
  bool missing = false;  // Asks for the changes after `applied`.
  BATON_MESSAGE(3, epoch, join, progress, whole, missing)
};

struct Fetch {
  wire::Epoch epoch;
  std::uint64_t join = 0;
  std::uint64_t cursor = 0;
  std::uint64_t process = 0;  // As in its beats.
  BATON_MESSAGE(4, epoch, join, cursor, process)
};

// Part of a snapshot, as it was at `position`.
struct Piece {
  wire::Epoch epoch;
  std::uint64_t join = 0;
  std::uint64_t cursor = 0;
  std::uint64_t next = 0;  // 0 after the last.
  std::uint64_t position = 0;
  GroupTime now;
  std::vector<Change> items;
  BATON_MESSAGE(5, epoch, join, cursor, next, position, now, items)
};

// The primary no longer has what that join needs.
struct StartOver {
  wire::Epoch epoch;
  std::uint64_t join = 0;
  BATON_MESSAGE(6, epoch, join)
};

// With no arbiter, the primary's word that a standby is in sync, and will not be dropped for a while.
struct Assurance {
  std::uint64_t process = 0;
  Time since;  // The `sent` of a Hello from that process.
  BATON_FIELDS(process, since)
};

// Where a member stands in changes of the group's arrangement. It tells only what is on its disk.
struct Standing {
  Arrangement arrangement;
  bool removed = false;
  bool was_named = false;   // A roster has named it, so its folder is no newcomer.
  std::uint64_t ended = 0;  // Its attempts up to this one are over, and `arrangement` shows how.
  AttemptId attempt;        // The one that it asks pledges for, if any.
  Arrangement proposal;
  Pledge pledge;
  Objection objection;
  BATON_FIELDS(arrangement, removed, was_named, ended, attempt, proposal, pledge, objection)
};

// Since release 0.2. Sent to each member with every beat, and has whatever a beat cannot: release 0.1 stops
// listening to a member that publishes a frame that it does not know, but drops one that is sent directly.
struct Hello {
  std::uint64_t process = 0;  // As in its beats.
  wire::Revision revision{};  // The newest that it understands.
  Time sent;                  // On its own machine's clock.
  Duration cap{};             // Its --max-session-timeout.
  GroupTime last_commit;
  bool may_be_copy = false;  // Its data folder may not be the one that this member used to have.
  Assurance assurance;
  BrokerId former_id = 0;  // While its data folder is away from home.
  std::uint64_t keys = 0;  // A digest of its clients' keys.
  Standing standing;
  std::string http;  // Its --http, for links between dashboards.
  BATON_MESSAGE(7, process, revision, sent, cap, last_commit, may_be_copy, assurance, former_id, keys,
                standing, http)
};

using Message = std::variant<Beat, Changes, Ack, Fetch, Piece, StartOver, Hello>;

struct Frame {
  BrokerId from = 0;
  Message message;
  BATON_FIELDS(from, message)
};

std::string encode(const Frame& frame);
Frame decode(std::string_view bytes);  // Throws DecodeError.

}  // namespace baton::broker::peer
