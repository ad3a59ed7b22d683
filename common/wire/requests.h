// What a client asks within its session. Requests are numbered within an epoch, and applied once each, in
// order.
#pragma once

#include <variant>
#include <vector>

#include "common/wire/terms.h"

namespace baton::wire {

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
  // The rest are from release 0.2.
  Token token = 0;  // A repeatable hold needs it, since a later one can have the same handle.
  bool only_extends = false;
  BATON_MESSAGE(5, handle, call, ttl, token, only_extends)
};

struct ReleaseDetached {
  Secret handle;
  Id call = 0;
  bool unused = false;  // As Cancel.
  Token token = 0;      // As in RenewDetached.
  BATON_MESSAGE(6, handle, call, unused, token)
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

// Ends the name's holds, or those claims that one of the three selectors picks.
struct Revoke {
  std::string name;
  Id call = 0;
  Token token = 0;
  std::string holder;  // A label.
  std::string waiter;
  Duration grace{};
  bool force = false;  // Frees the holds that have no session, whatever their holders are doing.
  BATON_MESSAGE(22, name, call, token, holder, waiter, grace, force)
};

struct Pause {
  std::string prefix;
  Id call = 0;
  std::string reason;
  BATON_MESSAGE(23, prefix, call, reason)
};

// Its Done counts the pauses that it ended.
struct Resume {
  std::string prefix;
  Id call = 0;
  BATON_MESSAGE(24, prefix, call)
};

using Request = std::variant<Acquire, Release, Cancel, Renew, RenewDetached, ReleaseDetached, Evict, ListHold,
                             ListWait, Attach, Convert, Sleep, Wake, Notify, Watch, Unwatch, Raise, Nest,
                             Define, MarkDone, Detach, Revoke, Pause, Resume>;

// How many of a frame's items it counts as, so that a full frame stays within its size.
inline std::size_t weight_of(const Request& request) {
  if (const auto* acquire = std::get_if<Acquire>(&request)) return 1 + acquire->also.size();
  if (const auto* listed = std::get_if<ListWait>(&request)) return 1 + listed->also.size();
  if (const auto* listed = std::get_if<ListHold>(&request)) return 1 + weight_of(listed->slots);
  const auto* define = std::get_if<Define>(&request);
  return define != nullptr ? 1 + weight_of(define->definition.items) : 1;
}

}  // namespace baton::wire
