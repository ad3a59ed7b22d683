#pragma once

#include <deque>
#include <random>

#include "client/core/holds.h"

namespace baton::client {

// A claim from its acquire, or its sleep on a condition, to its grant.
class Waits {
 public:
  Waits(Context& context, Locator& locator, Session& session, Calls& calls, ClaimTable& table, Holds& holds)
      : context_(context),
        locator_(locator),
        session_(session),
        calls_(calls),
        table_(table),
        holds_(holds),
        jitter_(seeded_by(context.config.make_secret())) {}

  void acquire(Id call, ClaimSpec&& spec);
  void cancel(Id call);
  void release_sleeper(Id sleeper);

  // Trades the hold for a wait, whose id is the call's.
  void sleep(Id hold_id, Id call, const std::string& condition, std::optional<Duration> timeout);

  void ask_in_new_session(Claim& wait);
  void list(Claim& wait);  // In a new epoch.

  // Its timeout or its next poll has come.
  void wake(Claim& wait);

  void receive(const wire::Granted& granted);
  void receive(const wire::Queued& queued);
  void receive(const wire::Denied& denied);

  // Fails the waits that no broker has accepted yet, or with `accepted_too`, all of them.
  void fail_all(const Error& error, bool accepted_too);
  void fail_stored(const Error& error);  // Those that need the disk, and have had no answer.

  // The error for a wait that times out now, if it is an outage that holds it up, and not another holder.
  [[nodiscard]] std::optional<Error> outage_for(Id id);

  // Fails the waits that no broker has answered within the connect timeout.
  void give_up_unanswered();
  [[nodiscard]] Time deadline() const { return give_up_at_; }

 private:
  void ask(Claim& wait);
  void stop_sleeping(Claim& sleeper);
  void note_pause(Claim& wait, std::string_view pause);
  void withdraw(Claim& wait);
  void abandon(Claim& wait, Error error);

  Context& context_;
  Locator& locator_;
  Session& session_;
  Calls& calls_;
  ClaimTable& table_;
  Holds& holds_;
  std::minstd_rand jitter_;

  // The oldest is first. Those answered since are skipped, which is cheaper than a timer for each.
  std::deque<Id> unanswered_;
  Time give_up_at_ = never;  // This is the first one's.
};

}  // namespace baton::client
