#pragma once

#include "broker/primary/departures.h"
#include "broker/primary/leases.h"
#include "broker/primary/queries.h"
#include "broker/primary/request_handler.h"

namespace baton::broker {

// What an epoch starts from.
struct Inheritance {
  Ledger ledger;          // The new epoch's number is already in it.
  bool complete = false;  // It has every hold that any client was ever told of.
};

// One epoch of serving clients. It takes their frames and the time, and puts what follows into the journal
// and the output. It does no I/O.
class Primary {
 public:
  Primary(Journal& journal, Output& output, Tally& tally, const Limits& limits, const Inheritance& from,
          GroupTime now, WallClock wall_clock, AskMembers ask_members);

  // Call this before each batch of events. It ends what has run out, and acts on what has committed.
  void advance(GroupTime now);

  void receive(const Route& route, wire::Requests& frame, const Access& access, GroupTime now);
  void receive(const Route& route, const wire::Open& open, const Access& access, GroupTime now);
  void receive(const Route& route, const wire::Leave& leave, const Access& access, GroupTime now);
  void receive(const Route& route, const wire::Check& check, const Access& access, GroupTime now);
  void receive(const Route& route, const wire::List& list, const Access& access, GroupTime now);
  void receive(const Route& route, const wire::ListDefinitions& list, const Access& access, GroupTime now);
  void receive(const Route& route, const wire::ListPauses& list, const Access& access, GroupTime now);
  void disconnected(const Route& route, GroupTime now) { departures_.disconnected(route, now); }

  // Evicts every session of the key with this name.
  void withdraw_key(const std::string& key, GroupTime now);

  // Call this after each batch. It writes the replies.
  void flush(GroupTime now);
  [[nodiscard]] GroupTime deadline(GroupTime now) const;

  // Clients are served only once the epoch has committed.
  [[nodiscard]] bool serving() const { return serving_; }
  [[nodiscard]] wire::Epoch epoch() const { return group_.epoch(); }
  [[nodiscard]] bool recovering() const { return claims_.recovery().is_running(); }
  [[nodiscard]] const LockTable& table() const { return claims_.table(); }
  [[nodiscard]] const Sessions& sessions() const { return sessions_; }
  [[nodiscard]] const Claims& claims() const { return claims_; }
  void describe(wire::Report& report, GroupTime now) const;

  // Appends the records at `cursor`, which starts at 0, and returns the next cursor, or 0 at the end.
  std::uint64_t snapshot(std::uint64_t cursor, std::vector<Change>& into) const;

 private:
  void start_serving(GroupTime now);
  Session* authenticate(wire::SessionId id, const Secret& secret, const Access& access);

  Journal& journal_;
  Output& output_;

  // Each of these uses only those above it.
  GroupState group_;
  Replies replies_;
  Revisions revisions_;
  Sessions sessions_;
  Claims claims_;
  Evictions evictions_;
  Leases leases_;
  Departures departures_;
  RequestHandler requests_;
  Queries queries_;
  bool serving_ = false;
};

}  // namespace baton::broker
