// What a broker tells a session. Events are numbered and repeated as requests are.
#pragma once

#include <variant>
#include <vector>

#include "common/wire/terms.h"

namespace baton::wire {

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
  std::string pause;        // Unless empty, it describes the pause that holds the wait back.
  BATON_MESSAGE(2, id, rank, recovering, pause)
};

struct Denied {
  Id id = 0;
  Code code = Code::ok;
  std::string text;
  bool queue_is_full = false;  // The code is then `limit`, since release 0.1 would take `busy` for a poll's.
  bool revoked = false;  // The code is then `deadlock`, the only one on which release 0.1 exits as if busy.
  bool paused = false;   // The code is `busy`, and the text describes the pause.
  BATON_MESSAGE(3, id, code, text, queue_is_full, revoked, paused)
};

// A revoked hold keeps others out until it is released, and at least until `grace` after the broker received
// the frame stamped `heard`.
struct Lost {
  Id id = 0;
  bool revoked = false;
  Stamp heard{};
  Duration grace{};
  BATON_MESSAGE(4, id, revoked, heard, grace)
};

// What an eviction or a revocation did to one claim.
struct Fate {
  enum class Kind : std::uint8_t {
    told = 0,       // Its holder is told to let go.
    runs_out = 1,   // It has no session, and can no longer be renewed.
    stays = 2,      // Its minimum hold keeps it.
    freed = 3,      // It is over.
    dismissed = 4,  // It was a wait, and is over.
  };

  Kind type{};
  std::string label;
  Token token = 0;
  Duration within{};  // It passes on in this time at the latest.
  BATON_FIELDS(type, label, token, within)
};

struct Fates {
  std::vector<Fate> first;  // Those of one kind may be many, so only some of each are here.
  std::uint64_t total = 0;
  BATON_FIELDS(first, total)
};

struct Done {
  Id call = 0;
  Code code = Code::ok;
  std::string text;
  std::uint64_t count = 0;
  Boxed<Fates> fates;
  BATON_MESSAGE(5, call, code, text, count, fates)
};

struct JobRow {
  JobTerms terms;
  Slots slots;
  bool preempted = false;
  BATON_FIELDS(terms, slots, preempted)
};

// What is wrong with a hold. A healthy one has none of this.
struct Trouble {
  bool revoked = false;
  bool evicted = false;
  bool disconnected = false;
  Duration silent{};     // For how long its client has missed its heartbeats.
  Duration passes_on{};  // In how long, unless it is released or its client comes back.
  BATON_FIELDS(revoked, evicted, disconnected, silent, passes_on)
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
  Boxed<Trouble> trouble;
  BATON_FIELDS(label, session, age, token, ttl_left, away, shared, limit, value, cycle, job, trouble)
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
  if (const auto* done = std::get_if<Done>(&event)) return 1 + done->fates->first.size();
  std::size_t weight = 1;
  if (const auto* watched = std::get_if<Holders>(&event)) {
    for (const ClaimRow& row : watched->holders) weight += 1 + weight_of(row.job->slots);
  }
  return weight;
}

}  // namespace baton::wire
