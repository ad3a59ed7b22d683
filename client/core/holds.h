#pragma once

#include "client/core/claim_table.h"
#include "client/core/ended_sessions.h"

namespace baton::client {

// A claim from its grant to its release.
class Holds {
 public:
  Holds(Context& context, Session& session, Calls& calls, EndedSessions& ended_sessions, ClaimTable& table)
      : context_(context), session_(session), calls_(calls), ended_sessions_(ended_sessions), table_(table) {}

  // `part` is its place among the names of one acquire.
  void start(Claim& claim, const wire::Granted& granted, std::size_t part = 0, std::size_t parts = 1);
  // Both take the revision that the broker understands.
  [[nodiscard]] bool must_list(const Claim& claim, wire::Revision revision) const;
  void list(const Claim& hold, wire::Revision revision);

  [[nodiscard]] Duration remaining(Id id);
  [[nodiscard]] bool is_lost(Id id) { return table_.find(id, Claim::State::lost) != nullptr; }

  // Fails the call, and returns null, unless the hold stands.
  Claim* find_for(Id id, Id call);

  void renew(Id id, Id call, std::optional<Duration> ttl);
  void convert(Id id, Id call, bool shared);
  void raise(Id id, Id call, wire::Token token);
  void notify(Id id, Id call, const std::string& condition, bool all);

  void mark_done(Id id, Id call);
  void detach(Id id, Id call, Duration ttl);
  // With a `call` of 0 there is no outcome.
  // Returns whether that was a hold.
  bool release(Id id, Id call);

  void receive(const wire::Lost& lost);
  // For how long a revoked hold is sure to keep others out.
  [[nodiscard]] Duration grace(const Claim& hold) const;
  void receive(const wire::Preempted& preempted);
  void lose(Claim& hold, std::string_view why);

 private:
  void request_on(const Claim& hold, Id call, wire::Request request,
                  std::function<void(Claim&, Outcome&)> answered);

  Context& context_;
  Session& session_;
  Calls& calls_;
  EndedSessions& ended_sessions_;
  ClaimTable& table_;
};

}  // namespace baton::client
