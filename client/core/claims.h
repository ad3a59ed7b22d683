#pragma once

#include <deque>
#include <random>
#include <unordered_map>

#include "client/core/claim.h"
#include "client/core/farewells.h"
#include "common/base/spare_nodes.h"

namespace baton::client {

// The client's own copy of its waits and holds. An entry is one Lock: the acquire that won a hold, or a
// re-entry. claims_wait.cpp takes a claim up to its grant, claims_hold.cpp from there on, and
// claims_change.cpp through conversions and conditions.
class Claims {
 public:
  Claims(Context& context, Locator& locator, Session& session, Calls& calls, Farewells& farewells);

  void acquire(Id call, Wish&& wish);
  void cancel(Id call);

  // With a `call` of 0 there is no outcome.
  void release(Id entry, Id call);
  void renew(Id entry, Id call, std::optional<Duration> ttl);

  void convert(Id entry, Id call, bool shared);
  void raise(Id entry, Id call, wire::Token token);
  void sleep(Id entry, Id call, const std::string& condition, std::optional<Duration> timeout);
  void notify(Id entry, Id call, const std::string& condition, bool all);

  [[nodiscard]] Duration remaining(Id entry);
  [[nodiscard]] bool is_lost(Id entry);

  void receive(const wire::Granted& granted);
  void receive(const wire::Queued& queued);
  void receive(const wire::Denied& denied);
  void receive(const wire::Lost& lost);

  // Sends the list that an epoch begins with.
  void list();

  // Loses every hold, and prepares the waits for a new session.
  void session_lost(wire::SessionId session, const Secret& secret, std::string_view why);

  // Fails the waits that no broker has accepted yet, or with `accepted_too`, all of them.
  void fail_waits(const Error& error, bool accepted_too);
  [[nodiscard]] bool has_waits() const;
  [[nodiscard]] bool has_hold_newer_than(wire::Revision revision) const;

  // The error for a wait that times out now, if it is an outage that holds it up, and not another holder.
  [[nodiscard]] std::optional<Error> outage_for(Id id);

  void advance();
  void flush();
  [[nodiscard]] Time deadline() const { return std::min(deadlines_.first(), give_up_at_); }

 private:
  Claim* find(Id id, Claim::State state);
  Claim* hold_of(Id entry);
  Claim* hold_for(Id entry, Id call, bool alone);
  std::vector<Claim*> oldest_first();
  std::vector<Claim*> same_owner_and_name(const Wish& wish);
  void own(Claim& claim);
  void disown(const Claim& claim);
  void set_timer(Claim& claim);
  void erase(Claim& claim);

  void ask(Claim& wait);
  void wake(Claim& wait);
  void stop_sleeping(Claim& sleeper);
  void start_hold(Claim& claim, const wire::Granted& granted);
  void withdraw(Claim& wait);
  void abandon(Claim& wait, Error error);

  void reenter(Claim& hold, Id call, const Wish& wish);
  void request_on(const Claim& hold, Id call, wire::Request request, bool report,
                  std::function<void(Claim&, Outcome&)> answered);
  void send_renewal(Claim& hold, Id call, Duration ttl, bool report);
  void lose(Claim& hold, std::string_view why);

  Context& context_;
  Locator& locator_;
  Session& session_;
  Calls& calls_;
  Farewells& farewells_;
  std::unordered_map<Id, Claim> claims_;
  SpareNodes<decltype(claims_)> spare_claims_;

  // Oldest first. Those answered since are skipped, which is cheaper than a timer each.
  std::deque<Id> unanswered_;
  Time give_up_at_ = never;  // Of the first.

  std::unordered_map<Id, Id> reentries_;
  std::unordered_multimap<std::size_t, Claim*> by_owner_;  // By a hash of the owner and the name.
  Deadlines deadlines_;
  std::minstd_rand jitter_;
};

}  // namespace baton::client
