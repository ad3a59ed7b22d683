#pragma once

#include <memory>

#include "broker/replica/announcer.h"
#include "broker/replica/notes.h"
#include "broker/replica/self_report.h"

namespace baton::broker {

// The whole broker, less its sockets, disk and clock. It is a standby or a primary, and changes between them.
// In each turn the shell calls advance() with the time, reports a batch of events, calls flush(), and carries
// out output(), take_membership() and take_batch().
class Replica {
 public:
  Replica(GroupConfig config, Stored stored, Time now, MembershipRecord membership = {});
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;

  void advance(Time now);

  void receive(const Route& route, wire::ClientFrame& frame, const Access& access = {});
  void withdraw_key(const std::string& key);
  void set_keys_digest(std::uint64_t digest) { member_.set_keys_digest(digest); }
  void disconnected(const Route& route);

  // `via` is the subscription that it came on, if it was published.
  void receive(std::optional<PeerIndex> via, peer::Frame& frame);
  void garbled(PeerIndex peer, std::string why) { peers_.garbled(peer, std::move(why), now_); }
  void set_connected(PeerIndex peer, bool connected) { peers_.set_connected(peer, connected, now_); }

  void receive(const ArbiterReply& reply) { roster_.receive(reply, now_); }
  void receive_from_candidate(const ArbiterReply& reply) { candidate_.receive(reply); }
  void membership_written();
  void store_progressed(std::uint64_t ticket, Problem failure) {
    member_.store().report(ticket, std::move(failure));
  }

  // Hands over or leaves the roster, so that the group need not wait to notice.
  void prepare_to_stop();
  [[nodiscard]] bool can_stop() const;

  void flush();
  [[nodiscard]] Time deadline() const;
  ReplicaOutput& output() { return output_; }
  std::optional<MembershipRecord> take_membership() { return member_.membership().take_write(); }
  std::optional<StoreBatch> take_batch() { return member_.take_batch(clock_, now_); }

  [[nodiscard]] SelfReport self() const;
  [[nodiscard]] const Primary* primary() const { return is_serving() ? &as_primary_->primary() : nullptr; }
  [[nodiscard]] const Tally& tally() const { return tally_; }
  Chronicle& chronicle() { return tally_.chronicle(); }
  [[nodiscard]] GroupTime group_time() const { return clock_.at(now_); }

 private:
  [[nodiscard]] bool may_be_mirrored() const;
  void act_as_standby();
  void act_as_primary();
  void switch_over_when_tested();
  void take_over(const Takeover& takeover);
  void step_down(const std::string& why);
  bool hand_over(std::string_view why, std::uint64_t stored = 0);
  [[nodiscard]] bool is_serving() const { return as_primary_ && as_primary_->primary().serving(); }
  [[nodiscard]] Reconfiguration::Role role() const;

  void answer(const Route& route, const wire::Status& status, const Access& access);
  void answer(const Route& route, const wire::Switchover& order, const Access& access);
  void answer(const Route& route, const wire::Promote& order, const Access& access);
  void answer(const Route& route, const wire::Reconfigure& order, const Access& access);
  void answer(const Route& route, const wire::ListHistory& query, const Access& access);
  void answer(const Route& route, const wire::Bundle& inner, const Access& access);

  Time now_;  // Of this turn.
  GroupClock clock_;
  bool has_rebooted_;
  Member member_;
  ReplicaOutput output_;
  Tally tally_;
  DiskWatch disk_{member_.store()};
  Peers peers_{member_, output_, now_};
  RosterKeeper roster_{member_, output_, now_};
  Candidate candidate_{output_};
  Participant participant_{member_, output_, peers_, roster_, candidate_};
  Reconfiguration reconfiguration_{member_, output_, peers_, roster_, candidate_, now_};
  Announcer announcer_{member_, output_, peers_, roster_, participant_, reconfiguration_, clock_, now_};
  NoteLog note_log_;

  // Exactly one of the first two is set.
  std::unique_ptr<StandbyRole> as_standby_;
  std::unique_ptr<PrimaryRole> as_primary_;
  std::unique_ptr<PrimaryRole> retired_;  // Freeing a large table is slow, so the handover goes out first.

  struct Order {
    Route route;
    wire::Id call = 0;
    Time given;
  };
  std::optional<Order> switchover_;  // It waits for a test of the arbiter.
  bool took_over_lone_folder_ = false;
  BrokerId successor_ = 0;
  Time handed_over_at_;
  Time stop_by_ = never;
};

}  // namespace baton::broker
