#pragma once

#include "tests/sim/holds.h"

namespace baton::sim {

// Checks that waiters are served in order of arrival, and ask only once.
//
// A wait has arrived once a broker has said that it is queued. A conflicting acquire that begins after
// that must get the greater token, unless the waiter's connection or session has ended in between. So must
// one of a lower priority that is granted after that. A wait that was superseded is never granted, and nor
// is one that was revoked, unless its session ended before it heard.
class Order {
 public:
  // A new epoch keeps the order only if the clients can reach it in time.
  Order(const test::World& world, Log& log, bool kept_across_epochs)
      : world_(world), log_(log), kept_across_epochs_(kept_across_epochs) {}

  void asked(test::Machine client, wire::Id id, const client::ClaimSpec& spec);
  // Returns the earliest that the grant can have been made.
  Time granted(test::Machine client, wire::Id id, wire::Token token);
  void failed(test::Machine client, wire::Id id) { waits_.erase({client, id}); }

  void sent(test::Machine client, const wire::Requests& frame);
  void sent(test::Machine client, const wire::Events& frame);
  void interrupted(test::Machine client);

 private:
  using Key = std::pair<test::Machine, wire::Id>;

  struct Wait {
    std::vector<std::string> names;
    Kind kind;
    Time asked_at;
    int priority = 0;
    bool newest_wins = false;
    bool superseded = false;
    wire::SessionId revoked_in = 0;
    Time granted_after = never;
    Time queued_at = never;
    Time granted_at;
    std::uint64_t granted_in = UINT64_MAX;
    wire::Epoch epoch;  // That it was queued in, as is the session.
    wire::SessionId session = 0;
    bool interrupted = false;
    bool listed = false;
    std::optional<std::pair<wire::SessionId, std::uint64_t>> request;
    wire::Token token = 0;
  };

  void note_denial(test::Machine client, const wire::Denied& denied, wire::SessionId session);
  void note_grant(test::Machine client, const wire::Granted& granted, wire::Epoch epoch);
  void check(const Key& key, const Wait& earlier, const Wait& later);

  const test::World& world_;
  Log& log_;
  bool kept_across_epochs_;
  wire::Epoch newest_;
  std::map<std::pair<test::Machine, wire::Stamp>, Time> stamps_;
  std::map<Key, Wait> waits_;
  std::vector<std::pair<Key, Wait>> granted_;
};

}  // namespace baton::sim
