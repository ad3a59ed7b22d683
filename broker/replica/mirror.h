#pragma once

#include <deque>
#include <map>

#include "broker/replica/peers.h"
#include "broker/replica/replica_output.h"
#include "broker/replica/timing.h"

namespace baton::broker {

// A standby's copy of one primary's state: a snapshot, then every numbered change.
//
// The primary does not pause for a snapshot, so its pieces are from different moments. Changes wait while
// a piece is on its way, which makes each piece at least as new as they are, and they replace whole
// records, so once they have caught up with the last piece the copy is exact.
class Mirror {
 public:
  // `clock` is the broker's, and follows the primary's once the copy is whole.
  Mirror(Member& member, ReplicaOutput& output, GroupClock& clock)
      : member_(member), output_(output), clock_(clock) {}

  void follow(const Peer& primary, Time now);

  // An epoch that was won but never stored can be won again at another arbiter, so its number is not enough.
  [[nodiscard]] bool follows(const Peer& peer) const {
    return peer.beat.epoch == epoch_ && takes_frames_from(peer);
  }
  [[nodiscard]] bool takes_frames_from(const Peer& peer) const {
    return peer.beat.process == primary_process_;
  }

  void receive(const peer::Beat& beat, Time now);
  void receive(peer::Changes& changes, Time now);
  void receive(peer::Piece& piece, Time now);
  void receive(const peer::StartOver& order, Time now);

  void flush(Time now);

  [[nodiscard]] bool is_whole() const { return join_ != 0 && !draft_; }

  // How long the primary has left its first request unanswered.
  [[nodiscard]] Duration ignored_for(Time now) const;

  // The last whole copy, even if another is being built.
  std::optional<Ledger> take() { return std::exchange(whole_, std::nullopt); }

 private:
  void start_join(Time now);
  void apply_held_changes(Time now);
  void apply(Change& change);
  void install(Time now);
  void note_time(GroupTime primary_now, Time now);
  [[nodiscard]] bool awaits_piece() const { return draft_ && cursor_; }

  Member& member_;
  ReplicaOutput& output_;
  GroupClock& clock_;
  PeerIndex primary_ = 0;
  std::uint64_t primary_process_ = 0;
  wire::Epoch epoch_;
  std::uint64_t joins_ = 0;
  std::uint64_t join_ = 0;
  Time joined_at_;

  std::optional<Ledger> whole_;
  std::optional<Ledger> draft_;
  std::optional<std::uint64_t> cursor_;  // Of the next piece.
  std::uint64_t whole_at_ = 0;
  GroupClock draft_clock_;

  std::uint64_t applied_ = 0;
  std::uint64_t head_ = 0;                                        // The newest change that is known to exist.
  std::map<std::uint64_t, std::vector<Change>> held_;             // Came early. By the number of the first.
  std::deque<std::pair<std::uint64_t, std::uint64_t>> unstored_;  // A ticket, and what is stored without it.
  Progress reported_;
  Time ask_at_;
  Time report_at_;
};

}  // namespace baton::broker
