#pragma once

#include "broker/replica/candidate.h"
#include "broker/replica/peers.h"
#include "broker/replica/roster_keeper.h"

namespace baton::broker {

// A member's part in the changes that others make. It tries the new arbiter, stores a pledge, and keeps that
// until it hears how the attempt ended. If it missed a change, it learns of it from any other member.
class Participant {
 public:
  Participant(Member& member, Output& output, const Peers& peers, const RosterKeeper& roster,
              Candidate& candidate)
      : member_(member), output_(output), peers_(peers), roster_(roster), candidate_(candidate) {}

  // After each Hello from that member.
  void heard(const Peer& peer, bool is_primary);

  // Returns whether it has a new objection to tell of.
  bool advance(bool is_primary);

  [[nodiscard]] const Objection& objection() const { return objection_; }

 private:
  void learn_outcome(const Peer& peer, bool is_primary);
  void consider(const peer::Standing& theirs);
  [[nodiscard]] bool may_pledge(const AttemptId& attempt) const;
  [[nodiscard]] Problem fault_of_arbiter(const ArbiterReply& reply) const;
  void keep_record_current();

  Member& member_;
  Output& output_;
  const Peers& peers_;
  const RosterKeeper& roster_;
  Candidate& candidate_;

  struct Trial {
    AttemptId attempt;
    Arrangement proposal;
    std::uint64_t call = 0;  // 0 if there is no arbiter to try.
  };
  std::optional<Trial> trial_;
  AttemptId considered_;
  Objection objection_;
};

}  // namespace baton::broker
