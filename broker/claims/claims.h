#pragma once

#include "broker/claims/conditions.h"
#include "broker/claims/holds.h"
#include "broker/claims/nesting.h"
#include "broker/claims/pausing.h"
#include "broker/claims/reattachment.h"
#include "broker/claims/redefinitions.h"
#include "broker/claims/supersession.h"

namespace baton::broker {

// All the holds and waits of one epoch. It builds the classes of this folder, hands each request to the right
// one, and runs them in order when time passes.
class Claims {
 public:
  // `awaited` are the sessions that must attach or end before anything is granted.
  Claims(const Limits& limits, Sessions& sessions, GroupState& group, Journal& journal, Tally& tally,
         Output& output, WallClock wall_clock, std::set<wire::SessionId> awaited, GroupTime now);

  void inherit(const Ledger& ledger, GroupTime now);

  // One for each request about claims.
  void apply(Session& session, const wire::Acquire& request, GroupTime now) {
    is_adoption(request.terms) ? adoptions_.adopt(session, request, now)
                               : acquisitions_.acquire(session, request, now);
  }
  void apply(Session& session, const wire::Detach& request, GroupTime now) {
    adoptions_.detach(session, request, now);
  }
  void apply(Session& session, const wire::MarkDone& request, GroupTime now) {
    holds_.mark_done(session, request, now);
  }
  void apply(Session& session, const wire::Define& request, GroupTime now) {
    redefinitions_.define(session, request, now);
  }
  void apply(Session& session, const wire::Revoke& request, GroupTime now) {
    revocations_.revoke(session, request, now);
  }
  void apply(Session& session, const wire::Pause& request, GroupTime now) {
    pausing_.pause(session, request, now);
  }
  void apply(Session& session, const wire::Resume& request, GroupTime now) {
    pausing_.resume(session, request, now);
  }
  void apply(Session& session, const wire::Release& request, GroupTime now) {
    holds_.release(session, request, now);
  }
  void apply(Session& session, const wire::ReleaseDetached& request, GroupTime now) {
    holds_.release(session, request, now);
  }
  void apply(Session& session, const wire::Cancel& request, GroupTime now) {
    holds_.cancel(session, request, now);
  }
  void apply(Session& session, const wire::Renew& request, GroupTime now) {
    holds_.renew(session, request, now);
  }
  void apply(Session& session, const wire::RenewDetached& request, GroupTime now) {
    holds_.renew(session, request, now);
  }
  void apply(Session& session, const wire::Convert& request, GroupTime /*now*/) {
    holds_.convert(session, request);
  }
  void apply(Session& session, const wire::Raise& request, GroupTime /*now*/) {
    holds_.raise_token(session, request);
  }
  void apply(Session& session, const wire::Sleep& request, GroupTime now) {
    conditions_.sleep(session, request, now);
  }
  void apply(Session& session, const wire::Wake& request, GroupTime now) {
    conditions_.wake(session, request, now);
  }
  void apply(Session& session, const wire::Notify& request, GroupTime now) {
    conditions_.notify(session, request, now);
  }
  void apply(Session& session, const wire::Watch& request, GroupTime /*now*/) {
    watches_.add(session, request);
  }
  void apply(Session& session, const wire::Unwatch& request, GroupTime /*now*/) {
    watches_.remove(session.id(), request.id);
  }
  void apply(Session& session, const wire::Nest& request, GroupTime /*now*/) {
    nesting_.add(session.id(), request);
  }
  void apply(Session& session, const wire::ListHold& listed, GroupTime now) {
    reattachment_.list(session, listed, now);
  }
  void apply(Session& session, wire::ListWait& listed, GroupTime /*now*/) {
    listed_waits_.add(session, std::move(listed));
  }
  void apply(Session& session, const wire::Attach& /*request*/, GroupTime now) {
    reattachment_.attach(session, now);
  }

  void set_presence(Session& session, Standing standing, GroupTime now) {
    waits_.set_presence(session, standing, now);
  }
  void end_waits(Session& session, GroupTime now);
  void stop_renewals(Claim& detached) { store_.stop_renewals(detached); }

  // Ends some of a closed session's holds, and returns whether that was all. Ending a million at once would
  // stall the broker for long enough to look like a crash.
  bool end_some_holds(Session& session, GroupTime now);

  // Call this after every change. It ends the holds whose time is up, and grants all that can be granted.
  void settle(GroupTime now);

  // Call this when time has passed. It does the same, after the timers that no request depends on.
  void advance(GroupTime now);
  [[nodiscard]] GroupTime deadline() const;

  [[nodiscard]] const LockTable& table() const { return table_; }
  [[nodiscard]] const ClaimStore& store() const { return store_; }
  [[nodiscard]] const Recovery& recovery() const { return recovery_; }
  [[nodiscard]] const Nesting& nesting() const { return nesting_; }
  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] const Definitions& definitions() const { return definitions_; }
  [[nodiscard]] const Pauses& pauses() const { return pauses_; }
  // For how long a rate holds back the name's first wait.
  [[nodiscard]] Duration next_turn(const Entry& entry, GroupTime now) const {
    return first_wait(entry) != nullptr ? rates_.delay_of(*first_wait(entry), now) : Duration{};
  }
  Reports& reports() { return reports_; }
  Recovery& recovery() { return recovery_; }
  Nesting& nesting() { return nesting_; }
  Watches& watches() { return watches_; }

 private:
  void end_overdue(Claim& hold, GroupTime now);
  void break_deadlocks(GroupTime now);

  Sessions& sessions_;
  Output& output_;

  // Each of these uses only those above it.
  Reports reports_;
  LockTable table_;
  Tokens tokens_;
  Watches watches_;
  Nesting nesting_;
  Facts facts_;
  Definitions definitions_;
  Pauses pauses_;
  Slots slots_;
  Rates rates_;
  Contenders contenders_;
  ClaimStore store_;
  DeadlockDetector deadlocks_;
  WaitNotices notices_;
  Recovery recovery_;
  Waits waits_;
  Endings endings_;
  Admission admission_;
  Grants grants_;
  GrantPass pass_;
  Repeats repeats_;
  Acquisitions acquisitions_;
  Supersession supersession_;
  Redefinitions redefinitions_;
  Pausing pausing_;
  Revocations revocations_;
  Adoptions adoptions_;
  Holds holds_;
  Conditions conditions_;
  ListedWaits listed_waits_;
  Reattachment reattachment_;
};

}  // namespace baton::broker
