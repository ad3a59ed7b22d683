#pragma once

#include "broker/replica/unarbitrated.h"

namespace baton::broker {

// A takeover that has been proposed, or won.
struct Takeover {
  wire::Epoch epoch;
  std::string why;
  bool blind = false;        // It may not know every session, so it waits out their leases.
  Duration longest_lease{};  // Known only if it is blind, or founds the group.
};

// A standby's decisions: whom to follow, and when to take over.
class Succession {
 public:
  Succession(Member& member, Output& output, const Peers& peers, RosterKeeper& roster, const Mirror& mirror,
             Time now)
      : member_(member),
        peers_(peers),
        roster_(roster),
        unarbitrated_(member, output, peers, roster, mirror),
        leaderless_since_(now) {}

  // The live primary of this group's newest epoch, or null.
  [[nodiscard]] const Peer* leader() const;

  // Returns a takeover once it has been won.
  std::optional<Takeover> advance(bool may_lead, Time now);

  void client_asked(Time now) { unarbitrated_.client_asked(now); }
  void force(Time now);

  [[nodiscard]] bool is_in_sync() const;

  // What it takes to get a primary, if this broker cannot become one by waiting.
  [[nodiscard]] const Problem& needs() const { return needs_; }

 private:
  [[nodiscard]] bool is_its_own_peer() const;
  [[nodiscard]] Verdict pledged(Time now) const;
  [[nodiscard]] Verdict alone() const;
  [[nodiscard]] Verdict with_arbiter(Time now) const;
  [[nodiscard]] Verdict with_empty_record(Time now) const;
  [[nodiscard]] Verdict after_move() const;
  [[nodiscard]] Verdict unnamed(const std::string& cause) const;
  [[nodiscard]] std::optional<std::string> vacancy(Time now) const;
  [[nodiscard]] bool has_won() const;
  [[nodiscard]] std::uint64_t next_epoch(const Verdict& verdict) const;
  [[nodiscard]] std::uint64_t highest_epoch() const;
  void propose(const Verdict& verdict, Time now);

  Member& member_;
  const Peers& peers_;
  RosterKeeper& roster_;
  Unarbitrated unarbitrated_;
  Time leaderless_since_;
  Time wanted_since_ = never;
  Time forced_at_ = never;
  std::uint64_t forced_ticket_ = 0;
  std::optional<Takeover> proposal_;
  Problem needs_;
};

}  // namespace baton::broker
