// The frames that clients and brokers send each other. docs/protocol.md gives the rules.
#pragma once

#include "common/wire/events.h"
#include "common/wire/history.h"
#include "common/wire/orders.h"
#include "common/wire/requests.h"

namespace baton::wire {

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

// Since release 0.2. It is answered with a Listing of the pauses that affect any name with the prefix.
struct ListPauses {
  Id call = 0;
  std::string prefix;
  BATON_MESSAGE(12, call, prefix)
};

using ClientFrame = std::variant<Requests, Open, Leave, Status, Check, List, Switchover, Promote, Bundle,
                                 ListDefinitions, Reconfigure, ListPauses, ListHistory>;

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

struct Answer {
  Id call = 0;
  Epoch epoch;
  bool yes = false;
  BATON_MESSAGE(5, call, epoch, yes)
};

struct PauseRow {
  std::string prefix;
  std::string reason;
  std::string label;  // Of the session that made it.
  std::string key;
  Duration age{};
  BATON_FIELDS(prefix, reason, label, key, age)
};

struct LockRow {
  std::string name;
  std::vector<ClaimRow> claims;  // Holds, then waits in queue order.
  std::uint64_t more = 0;        // Unless 0, the cursor of an exact List for its later waits.
  Boxed<Definition> definition;
  Duration next_turn{};  // For how long a rate holds back the first wait.
  Boxed<PauseRow> pause;
  BATON_FIELDS(name, claims, more, definition, next_turn, pause)
};

struct Listing {
  Id call = 0;
  Epoch epoch;
  std::vector<LockRow> locks;
  std::uint64_t cursor = 0;  // Ask again from here, unless 0.
  bool recovering = false;   // Some holders may be missing.
  std::vector<PauseRow> pauses;
  BATON_MESSAGE(6, call, epoch, locks, cursor, recovering, pauses)
};

// What a broker sends to the clients of a relay.
struct Deliveries {
  std::vector<Parcel> parcels;
  BATON_MESSAGE(7, parcels)
};

using BrokerFrame =
    std::variant<std::monostate, Events, Opened, Refused, Report, Answer, Listing, Deliveries, HistoryPage>;

}  // namespace baton::wire
