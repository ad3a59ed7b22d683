#pragma once

#include <deque>
#include <map>

#include "broker/primary/primary.h"
#include "broker/replica/peer_view.h"
#include "broker/replica/peers.h"
#include "broker/replica/roster_keeper.h"

namespace baton::broker {

// The primary's side of mirroring: it feeds the standbys, and decides which of them commits wait for.
//
// Whoever the arbiter may be naming must have every commit. So commits wait for a standby from before it
// is swapped in until after it is known to be swapped out.
class Standbys {
 public:
  Standbys(const Member& member, ReplicaOutput& output, const Peers& peers, RosterKeeper& roster,
           Journal& journal, const Primary& primary, GroupClock clock, Time now)
      : member_(member),
        output_(output),
        peers_(peers),
        roster_(roster),
        journal_(journal),
        primary_(primary),
        clock_(clock),
        started_(now) {}

  void receive(const Peer& from, const peer::Fetch& fetch, Time now);
  void receive(const Peer& from, const peer::Ack& ack, Time now);

  // Adds and drops standbys, and tells the journal how far they are.
  void review(bool may_add, Time now);
  void publish(Time now);

  // Changes that nothing waits for can share a frame with later ones, or go with the next beat.
  [[nodiscard]] bool must_publish() const;

  void forgive(Duration own_pause);

  // With no arbiter, what to tell that member in a Hello. It binds this broker not to drop it for a while.
  peer::Assurance assure(const Peer& peer, Time now);

  // An in-sync standby that is fit to take over and has stored that much, or 0.
  [[nodiscard]] BrokerId successor(std::uint64_t stored, Time now) const;
  [[nodiscard]] std::optional<Lag> lag_of(BrokerId id, Time now) const;
  void describe(std::vector<std::string>& notes, Time now) const;

  // A standby that commits wait for in vain, and that the arbiter cannot drop. It is 0 if there is none.
  [[nodiscard]] BrokerId stuck_on(Time now) const;

 private:
  struct Standby {
    std::uint64_t join = 0;
    std::uint64_t process = 0;
    std::uint64_t needs_after = 0;  // The backlog keeps what follows.
    bool whole = false;
    Progress progress;
    Time heard;

    // Set while commits wait for it. It may be named once it has stored this much.
    std::optional<std::uint64_t> awaited_from;

    // A position that it should reach, and since when. Each is set anew when it gets there.
    std::pair<std::uint64_t, Time> to_apply;
    std::pair<std::uint64_t, Time> to_store;
    bool keeps_up = false;
    bool announced = false;

    peer::Assurance assurance;
    Time assured_until;
  };

  void track_pace(Standby& standby, Time now) const;
  [[nodiscard]] Problem fault_of(BrokerId id, const Standby& standby, Time now) const;
  [[nodiscard]] bool can_read_records(const Peer& peer) const;
  [[nodiscard]] bool has_stored_arrangement(BrokerId id) const;
  [[nodiscard]] bool may_be_named(BrokerId id) const;
  void update_journal();
  void trim_backlog();

  const Member& member_;
  ReplicaOutput& output_;
  const Peers& peers_;
  RosterKeeper& roster_;
  Journal& journal_;
  const Primary& primary_;
  GroupClock clock_;
  Time started_;
  std::map<BrokerId, Standby> standbys_;
  std::set<std::uint64_t> joins_seen_;
  std::deque<Change> backlog_;
  std::uint64_t published_ = first_position;  // The number of the last in the backlog.
};

}  // namespace baton::broker
