#pragma once

#include "broker/replica/mirror.h"
#include "broker/replica/peers.h"
#include "broker/replica/roster_keeper.h"

namespace baton::broker {

// A takeover that has been proposed, or won.
struct Takeover {
  wire::Epoch epoch;
  std::string why;
  bool blind = false;  // It may not know every session, so it waits out the cap.
};

// A standby's decisions: whom to follow, and when to take over.
class Succession {
 public:
  Succession(Member& member, Peers& peers, RosterKeeper& roster, const Mirror& mirror)
      : member_(member), peers_(peers), roster_(roster), mirror_(mirror), leaderless_since_(member.now) {}

  // The live primary of this group's newest epoch, or null.
  [[nodiscard]] const Peer* leader() const;

  // Returns a takeover once it has been won.
  std::optional<Takeover> advance(bool may_lead);

  void client_asked() { asked_at_ = member_.now; }
  void force() { forced_at_ = std::min(forced_at_, member_.now); }

  // What it takes to get a primary, if this broker cannot become one by waiting.
  [[nodiscard]] const std::string& needs() const { return needs_; }

 private:
  struct Verdict {
    std::string why;    // Take over for this reason.
    std::string needs;  // Or do not, for want of this.
    bool blind = false;
  };

  [[nodiscard]] Verdict alone() const;
  [[nodiscard]] Verdict with_arbiter() const;
  [[nodiscard]] Verdict with_empty_record() const;
  [[nodiscard]] Verdict without_arbiter() const;
  [[nodiscard]] std::string vacancy() const;
  [[nodiscard]] bool has_won() const;
  [[nodiscard]] std::uint64_t highest_epoch() const;
  void propose(const Verdict& verdict);
  void alert_clients();

  Member& member_;
  Peers& peers_;
  RosterKeeper& roster_;
  const Mirror& mirror_;
  Time leaderless_since_;
  Time wanted_since_ = never;
  Time asked_at_;
  Time forced_at_ = never;
  bool has_alerted_ = false;
  std::optional<Takeover> proposal_;
  std::string needs_;
};

}  // namespace baton::broker
