#pragma once

#include <map>

#include "broker/primary/sessions.h"
#include "broker/primary/tokens.h"
#include "broker/primary/watches.h"

namespace baton::broker {

// The life of every wait and hold: arrival, grant, renewal and end, each journalled and answered as
// its kind requires. claims_wait.cpp has it up to the grant, claims.cpp from there on, claims_conditions.cpp
// its sleep, and claims_attach.cpp its passage into a new epoch.
class Claims {
 public:
  Claims(Context& context, Sessions& sessions, Tokens& tokens)
      : context_(context), sessions_(sessions), tokens_(tokens) {}

  void apply(Session& session, const wire::Acquire& request);
  void apply(Session& session, const wire::Release& request);
  void apply(Session& session, const wire::Cancel& request);
  void apply(Session& session, const wire::Renew& request);
  void apply(Session& session, const wire::RenewDetached& request);
  void apply(Session& session, const wire::ReleaseDetached& request);
  void apply(Session& session, const wire::Convert& request);
  void apply(Session& session, const wire::Raise& request);
  void apply(Session& session, const wire::Sleep& request);
  void apply(Session& session, const wire::Wake& request);
  void apply(Session& session, const wire::Notify& request);
  void apply(Session& session, const wire::Watch& request) { watches_.add(session, request); }
  void apply(Session& session, const wire::Unwatch& request) { watches_.remove(session, request.id); }
  void acknowledged(Session& session) { watches_.acknowledged(session); }

  void inherit(const ClaimRecord& record);
  void apply(Session& session, const wire::ListHold& listed);
  void list(Session& session, wire::ListWait&& listed);
  void attach(Session& session);

  // While recovering, some client may hold what the table lacks, so nothing is granted and no TTL ends.
  void set_recovering(bool recovering);
  [[nodiscard]] bool recovering() const { return recovering_; }

  void set_standing(Session& session, Standing standing);
  void announce_waits(Session& session);
  void end_waits(Session& session);

  // Ends a slice of its holds, and returns whether that was all. A million at once would look like a crash.
  bool end_some(Session& session);
  void stop_renewals(Claim& detached);
  [[nodiscard]] std::optional<std::string_view> name_held_by(const Secret& handle) const;

  // Ends the holds whose time is up, and grants all that can be granted.
  void advance();
  [[nodiscard]] Time deadline() const;

  [[nodiscard]] const LockTable& table() const { return table_; }

 private:
  struct Refusal {
    wire::Code code = wire::Code::ok;
    std::string text;
  };

  [[nodiscard]] bool can_grant() const { return !recovering_ && tokens_.available(); }
  [[nodiscard]] Refusal refusal_of(const Session& session, const wire::Acquire& request) const;
  [[nodiscard]] std::string limit_passed_by(std::size_t in_session, std::size_t in_all) const;
  [[nodiscard]] std::string limit_passed_by(Duration ttl) const;
  bool admit(Session& session, const wire::Acquire& request);
  [[nodiscard]] Time next_arrival() const;
  void request(Session& session, const wire::Acquire& request, Time arrival);
  void enqueue(Session* session, Claim& wait, const std::string& name);
  void reclaim(Session& session, const wire::ListWait& listed);
  void announce_later(Session& session, const Claim& wait);
  wire::Id withdraw(Claim& wait);
  void answer_tries();
  void suspect_deadlock();
  void break_deadlocks();
  void wake(Claim& sleeper);
  void wake_all(const Entry& entry);

  Claim& create(Session* session, wire::Id id, std::uint64_t key, const wire::Terms& terms);
  Claim& create(Session& session, wire::Id id, const wire::Terms& terms);
  static Claim* find(const Session& session, wire::Id id);
  Claim* find(const Secret& handle);

  void grant(Session& session, Claim& claim);
  void start_hold(Session& session, Claim& claim);
  void tell_granted(Session& session, wire::Id id, const Claim& hold);
  void note_ttl_expiry(const Claim& hold);
  void cut_short(Claim& claim, Commit commit);
  [[nodiscard]] Time first_end() const { return by_end_.empty() ? never : by_end_.begin()->first.first; }
  void renew(Session& session, wire::Id call, Claim* hold, Duration ttl);
  void release(Session& session, wire::Id call, Claim* claim, bool unused);
  void set_end(Claim& hold, Time ends);
  std::unique_ptr<Claim> extract(Claim& claim);
  void detach(Claim& hold);
  void forget_handle(Claim& claim);
  void end(Claim& claim, Commit commit);
  void retire(Claim& claim, Commit commit);
  void destroy(Claim& claim);
  void journal(const Claim& claim);

  Context& context_;
  Sessions& sessions_;
  Tokens& tokens_;
  LockTable table_;
  Watches watches_{context_, sessions_, table_};
  ChainedSet<Claim> sessionless_;  // By key: detached holds, and holds that are ending.
  Spares<Claim> spare_claims_;
  std::map<Secret, Claim*> by_handle_;
  std::map<std::pair<Time, std::uint64_t>, Claim*> by_end_;
  std::vector<std::pair<wire::SessionId, wire::Id>> unanswered_tries_;
  std::size_t listed_names_ = 0;  // Of all sessions.
  std::uint64_t last_key_ = 0;
  Time last_arrival_;
  Time search_deadlocks_at_ = never;
  bool recovering_ = false;
  bool has_had_semaphores_ = false;  // Until then, no plain acquire needs its limit checked.
};

ClaimRecord record_of(const Claim& claim);
std::uint64_t rank_of(Time arrival, const GroupRecord& group);  // Never 0.

}  // namespace baton::broker
