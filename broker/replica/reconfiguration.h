#pragma once

#include "broker/replica/candidate.h"
#include "broker/replica/peers.h"
#include "broker/replica/roster_keeper.h"

namespace baton::broker {

// Changes the group's arrangement, on an operator's order or because a lone broker has been given peers.
//
// It writes a roster that names only this broker to the new arbiter, and asks the other members for their
// pledges. Once it has them all, nobody can take over at the old arbiter, and it stores the new arrangement.
// That write decides: a crash before it calls the change off, and after it the others learn of the change.
class Reconfiguration {
 public:
  enum class Role : std::uint8_t { standby, starting, primary };

  Reconfiguration(Member& member, Output& output, const Peers& peers, RosterKeeper& roster,
                  Candidate& candidate, Time now)
      : member_(member),
        output_(output),
        peers_(peers),
        roster_(roster),
        candidate_(candidate),
        form_group_at_(now) {}

  // The order is repeated until it is answered.
  void order(const Route& route, const wire::Reconfigure& order, Role role, Time now);

  // Returns whether the other members have something new to hear.
  bool advance(Role role, Time now);

  // Meanwhile the roster must gain no standby, which would not have been asked.
  [[nodiscard]] bool is_under_way() const { return attempt_ && attempt_->stage != Stage::settling; }

  // Fills in what the other members must know of its attempts.
  void describe(peer::Standing& standing) const;

  // Why a lone broker that has been given peers has not yet formed a group with them.
  [[nodiscard]] const Problem& needs() const { return needs_; }

 private:
  enum class Stage : std::uint8_t { reading, opening, gathering, storing, settling };

  struct Attempt {
    Arrangement target;
    bool as_primary = false;
    Time give_up_at;
    Stage stage = Stage::reading;
    std::uint64_t call = 0;
    AttemptId id;  // Set from the gathering on.
  };

  struct Order {
    Route route;
    wire::Id call = 0;
    bool operator==(const Order&) const = default;
  };

  [[nodiscard]] Arrangement target_of(const wire::Reconfigure& order) const;
  [[nodiscard]] bool awaits_members() const;
  void form_group(Time now);
  void begin(Arrangement target, bool as_primary, Time now);
  void proceed(Role role, Time now);
  void open_at_candidate(const Roster& found);
  void gather();
  Roster opening_of_new_series();
  [[nodiscard]] const Peer* first_unpledged() const;
  [[nodiscard]] std::string why_late() const;
  [[nodiscard]] bool has_settled(Role role) const;
  void end(Problem refusal);
  void answer(const Order& order, const Problem& refusal);

  Member& member_;
  Output& output_;
  const Peers& peers_;
  RosterKeeper& roster_;
  Candidate& candidate_;

  std::optional<Attempt> attempt_;
  std::vector<Order> orders_;    // They wait for the attempt.
  std::vector<Order> answered_;  // Those of the last attempt, whose repeats must not start another.
  Problem last_refusal_;
  Problem needs_;
  Time form_group_at_;
  std::uint64_t series_drawn_ = 0;
  bool has_news_ = false;
};

}  // namespace baton::broker
