#pragma once

#include <set>

#include "broker/primary/access.h"
#include "broker/primary/claims.h"
#include "broker/primary/nesting.h"
#include "broker/primary/revisions.h"

namespace baton::broker {

// What an epoch starts from.
struct Inheritance {
  Ledger ledger;          // With the new epoch already in it.
  bool complete = false;  // It has every hold that any client was ever told of.
};

// One epoch of serving clients: their sessions, and recovery from the epoch before. It does no I/O, and
// all its times are group time. primary.cpp has the epoch, primary_sessions.cpp the sessions,
// primary_oversight.cpp checks, listings and evictions, and primary_access.cpp what each key may do.
class Primary {
 public:
  Primary(Journal& journal, Output& output, Tally& tally, const Limits& limits, const Inheritance& from,
          Time now, WallClock wall_clock, AskMembers ask_members);

  // Call it before each batch of events: it ends what has run out, and acts on what has committed.
  void advance(Time now);

  void receive(const Route& route, wire::Requests& frame, const Access& access);
  void receive(const Route& route, const wire::Open& open, const Access& access);
  void receive(const Route& route, const wire::Leave& leave, const Access& access);
  void receive(const Route& route, const wire::Check& check, const Access& access);
  void receive(const Route& route, const wire::List& list, const Access& access);
  void disconnected(const Route& route);

  // Evicts every session of the key with this name.
  void revoke(const std::string& key);

  // Call it after each batch: it writes the replies.
  void flush();
  [[nodiscard]] Time deadline() const;

  // False until the epoch has committed.
  [[nodiscard]] bool serving() const { return serving_; }
  [[nodiscard]] wire::Epoch epoch() const { return context_.group.epoch; }
  [[nodiscard]] Time now() const { return context_.now; }
  [[nodiscard]] bool recovering() const { return claims_.recovering(); }
  [[nodiscard]] const LockTable& table() const { return claims_.table(); }
  [[nodiscard]] const Sessions& sessions() const { return sessions_; }
  [[nodiscard]] const Nesting& nesting() const { return nesting_; }
  void describe(wire::Report& report) const;

  // Appends the records at `cursor`, which starts at 0, and returns the next one, or 0 at the end.
  std::uint64_t snapshot(std::uint64_t cursor, std::vector<Change>& into) const;

 private:
  void start_serving();
  void refuse(const Route& route, wire::Code code, std::string text, wire::Id call,
              wire::SessionId session = 0);
  void put_off(const Route& route, wire::Id call);
  void answer(const Route& route, wire::Id call, bool yes);
  Session* open_session(const Route& route, const wire::Open& open, const std::string& key);
  void note_frame(Session& session, const Route& route, wire::Stamp stamp);
  void apply_new_requests(Session& session, wire::Requests& frame, const Access& access);
  bool apply(Session& session, wire::Request& request, const Access& access);
  Consent::Answer agree_to_terms(Session& session, const wire::Request& request);
  bool permit(Session& session, wire::Request& request, const Access& access);
  bool lists_forbidden_hold(Session& session, const wire::Request& request, const Access& access);
  void revoke(Session& session);
  bool mark_evicted(Session& session);
  void heartbeat(Session& session, wire::Stamp stamp);
  void attach(Session& session);
  void evict(Session& caller, const wire::Evict& request);
  void tell_evicted(const Session& session);
  void expire(Session& session, std::string_view why);
  void close(Session& session);
  void end(Session& session);
  void drain();
  void end_recovery_if_due();

  Context context_;
  Sessions sessions_;
  Tokens tokens_;
  Claims claims_;
  Revisions revisions_;
  Nesting nesting_{sessions_, claims_.table()};
  std::set<wire::SessionId> awaited_;  // Recovery lasts until each has attached or ended.
  std::deque<Session*> draining_;      // Ended, with more holds than one turn should free.
  bool drain_unconfirmed_ = false;
  Time started_;
  bool serving_ = false;
};

}  // namespace baton::broker
